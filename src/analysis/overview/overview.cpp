#include "analysis/overview/overview.hpp"

#include "analysis/spans.hpp"

namespace froom::analysis::overview {
namespace {

std::vector<Extent> survey_extents(parallel::World& world, const Trace& trace) {
    Pass pass = world.pass();
    return extents_by_input(world, trace, pass);
}

Span whole_span(const std::vector<Extent>& extents) {
    Span span;
    for (const Extent& extent : extents) {
        span.include(extent.span);
    }
    return span;
}

/// Hands the events of one stream after another to the panels. The tracker sees routines in place of regions.
class StreamReader final : public EventSink, public Profile {
public:
    StreamReader(parallel::World& world, const Trace& trace, const Overview& overview,
                 std::vector<Ref<Region>> context_regions)
        : timeline(overview.rows, overview.lanes, overview.routines), hotspots(overview.lanes),
          traffic(world, trace, overview.lanes), metrics(world, trace, overview.axis), overview_(overview),
          context_routines_(std::move(context_regions)), tracker_(context_routines_, *this) {
        for (Ref<Region>& region : context_routines_) {
            region = Ref<Region>(overview.routines.of(region));
        }
    }

    void read(const Stream& stream, const std::string& label, Pass& pass) {
        const std::uint32_t lane = overview_.lanes.of(stream.input);
        const std::uint32_t row = overview_.rows.of_location.at(stream.location.id);
        const Span life = overview_.extents[index_of(stream.input)].span;
        panel_ = overview_.lanes.panel_of(lane);
        is_drawn_ = row != undefined32;
        last_time_ = undefined64;
        if (is_drawn_) {
            timeline.begin(row, overview_.axis(life.first), overview_.axis(life.last));
        }
        stream.events->read(*this, pass);
        tracker_.finish().report(pass.findings, label);
        if (is_drawn_) {
            timeline.end();
        }
        hotspots.add(lane, stream.location, take());
        traffic.end(stream.location);
        metrics.end(pass.findings, label);
    }

    void put(Event& event) override {
        if (is_on_region(event.type)) {
            event.fields[0] = overview_.routines.of(Ref<Region>(event.fields[0]));
        } else {
            put_other(event);
        }
        tracker_.add(event);
    }

    [[gnu::flatten]] void put_run(std::span<RegionEvent> run) override {
        for (RegionEvent event : run) {
            event.region = overview_.routines.of(Ref<Region>(event.region));
            tracker_.add(event);
        }
    }

    void ran(Ref<Region> routine, Ticks from, Ticks to) {
        Profile::ran(routine, from, to);
        if (is_drawn_) {
            const Position start = from == last_time_ ? last_position_ : overview_.axis(from);
            last_position_ = overview_.axis(to);
            timeline.ran(routine.id, start, last_position_);
        }
        last_time_ = to;
    }

    Timeline timeline;
    Hotspots hotspots;
    Traffic traffic;
    MetricCurves metrics;

private:
    void put_other(Event& event) {
        switch (event.type) {
        case EventType::MpiSend:
        case EventType::MpiIsend:
            return traffic.add_send(event);
        case EventType::MpiCollectiveEnd:
        case EventType::NonBlockingCollectiveComplete:
            return traffic.add_collective();
        case EventType::Metric:
            return metrics.add(panel_, event);
        case EventType::CallingContextSample:
            return add_sample(event);
        case EventType::CallingContextEnter:
        case EventType::CallingContextLeave:
            if (event.ref<CallingContext>().id >= context_routines_.size()) {
                event[Field::calling_context] = undefined_context();
            }
            return;
        default:
            return;
        }
    }

    /// Outside any call, a sample stands for the time since the last sample or call.
    void add_sample(const Event& event) {
        if (!tracker_.stack().empty()) {
            return;
        }
        if (last_time_ >= event.time) {
            last_time_ = event.time;
            last_position_ = overview_.axis(event.time);
            return;
        }
        const std::size_t context = std::min<std::size_t>(event.ref<CallingContext>().id, undefined_context());
        const Call call{last_time_, event.time, context_routines_[context]};
        opened(call);
        ran(call.region, call.start, call.end);
        closed(call);
    }

    /// The last calling context stands for UNDEFINED.
    [[nodiscard]] std::size_t undefined_context() const { return context_routines_.size() - 1; }

    const Overview& overview_;
    std::vector<Ref<Region>> context_routines_;
    CallTracker<StreamReader> tracker_;
    std::uint32_t panel_ = 0;
    bool is_drawn_ = false;
    Ticks last_time_ = undefined64; // where the last stretch ended
    Position last_position_ = 0;
};

} // namespace

Overview::Overview(Context context, const Trace& trace)
    : extents(survey_extents(context.world, trace)), span(whole_span(extents)),
      axis(span, trace.definitions.clock.rate), lanes(trace.labels.size()),
      rows(context.world.broadcast(Rows(trace.definitions, lanes))),
      routines(context.world.broadcast(Routines(trace.definitions))) {
    std::vector<Ref<Region>> context_regions = share_context_regions(context.world, trace);
    context_regions.emplace_back();
    StreamReader reader(context.world, trace, *this, std::move(context_regions));

    std::vector<const Stream*> by_row;
    by_row.reserve(trace.streams.size());
    for (const Stream& stream : trace.streams) {
        by_row.push_back(&stream);
    }
    std::stable_sort(by_row.begin(), by_row.end(), [&](const Stream* a, const Stream* b) {
        return rows.of_location.at(a->location.id) < rows.of_location.at(b->location.id);
    });
    Pass pass = context.world.pass();
    for (const Stream* stream : by_row) {
        reader.read(*stream, trace.labels.at(index_of(stream->input)), pass);
        pass.advance(0);
    }
    context.findings.merge(pass.findings);
    picture = reader.timeline.finish(context.world);
    hotspots = reader.hotspots.finish(context.world);
    matrices = reader.traffic.finish(context.world);
    metrics = reader.metrics.finish(context);
}

} // namespace froom::analysis::overview
