#include "sinks/report/reading.hpp"

#include "analysis/spans.hpp"

namespace froom::sinks::report {
namespace {

std::vector<Extent> survey_extents(parallel::World& world, const Trace& trace) {
    Pass pass = world.pass();
    return analysis::extents_by_input(world, trace, pass);
}

Span whole_span(const std::vector<Extent>& extents) {
    Span span;
    for (const Extent& extent : extents) {
        span.include(extent.span);
    }
    return span;
}

/// Hands the events of one stream after another to the panels. The tracker sees activities in place of regions.
class StreamReader final : public EventSink, public analysis::Profile {
public:
    StreamReader(Reading& reading, std::vector<Ref<Region>> context_regions)
        : reading_(reading), context_activities_(std::move(context_regions)), tracker_(context_activities_, *this) {
        for (Ref<Region>& region : context_activities_) {
            region = Ref<Region>(reading.activities.of(region));
        }
    }

    void read(const Stream& stream, const std::string& label, Pass& pass) {
        const std::uint32_t lane = reading_.lanes.of(stream.input);
        const std::uint32_t row = reading_.rows.of_location.at(stream.location.id);
        const Span life = reading_.extents[index_of(stream.input)].span;
        panel_ = reading_.lanes.panel_of(lane);
        is_drawn_ = row != undefined32;
        last_time_ = undefined64;
        if (is_drawn_) {
            reading_.timeline.begin(row, reading_.axis(life.first), reading_.axis(life.last));
        }
        stream.events->read(*this, pass);
        tracker_.finish().report(pass.findings, label);
        if (is_drawn_) {
            reading_.timeline.end();
        }
        reading_.hotspots.add(lane, stream.location, take());
        reading_.traffic.end(stream.location);
        reading_.metrics.end(pass.findings, label);
    }

    void put(Event& event) override {
        if (is_on_region(event.type)) {
            event.fields[0] = reading_.activities.of(Ref<Region>(event.fields[0]));
        } else {
            put_other(event);
        }
        tracker_.add(event);
    }

    [[gnu::flatten]] void put_run(std::span<RegionEvent> run) override {
        for (RegionEvent event : run) {
            event.region = reading_.activities.of(Ref<Region>(event.region));
            tracker_.add(event);
        }
    }

    void ran(Ref<Region> activity, Ticks from, Ticks to) {
        Profile::ran(activity, from, to);
        if (is_drawn_) {
            const Position start = from == last_time_ ? last_position_ : reading_.axis(from);
            last_position_ = reading_.axis(to);
            reading_.timeline.ran(activity.id, start, last_position_);
        }
        last_time_ = to;
    }

private:
    void put_other(Event& event) {
        switch (event.type) {
        case EventType::MpiSend:
        case EventType::MpiIsend:
            return reading_.traffic.add_send(event);
        case EventType::MpiCollectiveEnd:
        case EventType::NonBlockingCollectiveComplete:
            return reading_.traffic.add_collective();
        case EventType::Metric:
            return reading_.metrics.add(panel_, event);
        case EventType::CallingContextSample:
            return add_sample(event);
        case EventType::CallingContextEnter:
        case EventType::CallingContextLeave:
            if (event.ref<CallingContext>().id >= context_activities_.size()) {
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
            last_position_ = reading_.axis(event.time);
            return;
        }
        const std::size_t context = std::min<std::size_t>(event.ref<CallingContext>().id, undefined_context());
        const analysis::Call call{last_time_, event.time, context_activities_[context]};
        opened(call);
        ran(call.region, call.start, call.end);
        closed(call);
    }

    /// The last calling context stands for UNDEFINED.
    [[nodiscard]] std::size_t undefined_context() const { return context_activities_.size() - 1; }

    Reading& reading_;
    std::vector<Ref<Region>> context_activities_;
    analysis::CallTracker<StreamReader> tracker_;
    std::uint32_t panel_ = 0;
    bool is_drawn_ = false;
    Ticks last_time_ = undefined64; // where the last stretch ended
    Position last_position_ = 0;
};

} // namespace

Reading::Reading(Context context, const Trace& trace)
    : extents(survey_extents(context.world, trace)), span(whole_span(extents)),
      axis(span, trace.definitions.clock.rate), lanes(trace.labels.size()),
      rows(context.world.broadcast(Rows(trace.definitions, lanes))),
      activities(context.world.broadcast(Activities(trace.definitions))), timeline(rows, lanes, activities),
      hotspots(lanes), traffic(context.world, trace, lanes), metrics(context.world, trace, axis) {
    std::vector<Ref<Region>> context_regions = analysis::share_context_regions(context.world, trace);
    context_regions.emplace_back();
    StreamReader reader(*this, std::move(context_regions));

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
}

} // namespace froom::sinks::report
