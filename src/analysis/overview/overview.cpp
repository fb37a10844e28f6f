#include "analysis/overview/overview.hpp"

#include "analysis/spans.hpp"
#include "analysis/survey.hpp"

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

/// Hands the events of one location after another to the panels. A call's mark is its routine.
class PanelObserver final : public StackObserver<PanelObserver> {
public:
    PanelObserver(Context context, const Survey& survey, const Overview& overview)
        : StackObserver(survey), timeline(overview.rows, overview.lanes, overview.routines), hotspots(overview.lanes),
          traffic(context.world, survey.trace, overview.lanes), metrics(context.world, survey.trace, overview.axis),
          findings_(context.findings), survey_(survey), overview_(overview),
          rows_(survey.by_stream([&](Ref<Location> location) { return overview.rows.of_location.at(location.id); })) {}

    void begin(const Stream& stream) override {
        const std::uint32_t row = rows_.at(stream.location);
        const Span life = overview_.extents[index_of(stream.input)].span;
        input_ = stream.input;
        panel_ = overview_.lanes.panel_of(overview_.lanes.of(input_));
        is_drawn_ = row != undefined32;
        last_time_ = undefined64;
        if (is_drawn_) {
            timeline.begin(row, overview_.axis(life.first), overview_.axis(life.last));
        }
    }

    void event(Event& event, const EventPlace& place) override {
        StackObserver::event(event, place);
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
        default:
            return;
        }
    }

    [[gnu::flatten]] void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        StackObserver::run(run, place);
    }

    void end(const EventPlace& place) override {
        StackObserver::end(place);
        const std::string& label = survey_.trace.labels.at(index_of(input_));
        flaws_.report(findings_, label);
        if (is_drawn_) {
            timeline.end();
        }
        hotspots.add(overview_.lanes.of(input_), place.on(), profile_.take());
        traffic.end(place.on());
        metrics.end(findings_, label);
    }

    void opened(OpenCall& call) {
        call.mark = overview_.routines.of(call.region);
        profile_.opened(routine_of(call), call);
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) {
        profile_.ran(routine_of(call), from, to);
        if (is_drawn_) {
            const Position start = from == last_time_ ? last_position_ : overview_.axis(from);
            last_position_ = overview_.axis(to);
            timeline.ran(routine_of(call), start, last_position_);
        }
        last_time_ = to;
    }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        profile_.closed(routine_of(call), call, end);
        flaws_.closed(ending);
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { flaws_.stray(); }

    Timeline timeline;
    Hotspots hotspots;
    Traffic traffic;
    MetricCurves metrics;

private:
    static Routine routine_of(const OpenCall& call) { return static_cast<Routine>(call.mark); }

    /// Outside any call, a sample stands for the time since the last sample or call.
    void add_sample(const Event& event) {
        if (stack.depth() != 0) {
            return;
        }
        if (last_time_ >= event.time) {
            last_time_ = event.time;
            last_position_ = overview_.axis(event.time);
            return;
        }
        OpenCall call{.start = last_time_, .region = survey_.contexts.region_of(event)};
        opened(call);
        ran(call, call.start, event.time);
        closed(call, event.time, Ending::left);
    }

    Findings& findings_;
    const Survey& survey_;
    const Overview& overview_;
    std::map<Ref<Location>, std::uint32_t> rows_; // of this rank's locations
    Profile profile_;
    CallFlaws flaws_;
    InputIndex input_{};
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
    Survey survey(context.world, trace);
    PanelObserver observer(context, survey, *this);
    context.findings.merge(survey.read({&observer}));
    picture = observer.timeline.finish(context.world);
    hotspots = observer.hotspots.finish(context.world);
    matrices = observer.traffic.finish(context.world);
    metrics = observer.metrics.finish(context);
}

} // namespace froom::analysis::overview
