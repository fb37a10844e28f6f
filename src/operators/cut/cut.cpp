#include "analysis/spans.hpp"
#include "model/caveats.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "operators/cut/plan.hpp"
#include "operators/edits/link_filter.hpp"
#include "operators/operators.hpp"

namespace froom::operators {
namespace cutting {
namespace {

/// A distance from the start of the trace.
struct Edge {
    static constexpr int percent_decimals = 9;
    static constexpr std::int64_t whole = 100'000'000'000;

    explicit Edge(const std::string& given) {
        std::string_view text = trimmed(given);
        is_share = text.ends_with('%');
        if (is_share) {
            text.remove_suffix(1);
            amount = parse_decimal(trimmed(text), percent_decimals).value_or(-1);
            if (amount < 0 || amount > whole) {
                fail<UsageError>("'{}' is no percentage from 0% to 100%.", given);
            }
        } else if (amount = parse_duration(given); amount < 0) {
            fail<UsageError>("the edge '{}' is negative. It counts from the start of the trace.", given);
        }
    }

    [[nodiscard]] Ticks on(const Span& trace, std::uint64_t rate) const {
        const Wide distance =
            is_share ? rescale(amount, whole, trace.length()) : rescale(amount, nanoseconds_per_second, rate);
        return static_cast<Ticks>(std::min<Wide>(trace.first + distance, undefined64));
    }

    bool is_share = false;
    std::int64_t amount = 0;
};

[[noreturn]] void refuse_empty_window(const Cut& step) {
    fail<UsageError>("the cut from '{}' to '{}' ends before it starts.", step.from, step.to);
}

struct CutOrders {
    std::unique_ptr<Plan> plan;
    ContextTree contexts;
    std::vector<std::string> labels;
};

class CutStage final : public Stage {
public:
    CutStage(const CutOrders& orders, const Stream& stream, EventSink& next, Findings& findings)
        : plan_(*orders.plan), location_(stream.location), window_(plan_.windows[location_.id]),
          edges_(plan_.edges.at(location_)), label_(orders.labels.at(index_of(stream.input))),
          track_(orders.plan->marks.of(location_)), links_(orders.contexts), next_(next), findings_(findings),
          to_carry_(edges_.carried) {}

    void put(Event& event) override {
        if (window_.follows(event.time, position_)) {
            before(event);
        } else if (window_.precedes(event.time, position_)) {
            passed_ = true;
        } else if (is_on_region(event.type)) {
            next_.put(event);
        } else {
            inside(event);
        }
        ++position_;
    }

    void put_run(std::span<RegionEvent> run) override {
        const std::uint64_t last = position_ + run.size() - 1;
        if (!window_.follows(run.front().time, position_) && !window_.precedes(run.back().time, last)) {
            position_ += run.size();
            next_.put_run(run);
        } else if (window_.follows(run.back().time, last) &&
                   (to_carry_.empty() || to_carry_.front() >= position_ + run.size())) {
            position_ += run.size();
        } else {
            Stage::put_run(run);
        }
    }

    [[nodiscard]] bool satisfied() const override { return passed_ || next_.satisfied(); }

    std::uint64_t wanted_from() override {
        const std::uint64_t end = std::min(edges_.passable, to_carry_.empty() ? undefined64 : to_carry_.front());
        for (unmarked_ = std::max(unmarked_, position_); unmarked_ < end;) {
            const auto [marks, count] = track_.word(unmarked_, 64);
            if (marks != 0) {
                break;
            }
            unmarked_ += count;
        }
        return std::min(unmarked_, end);
    }
    void resume_at(std::uint64_t position) override { position_ = position; }

    void finish() override {
        for (auto closers = plan_.closers.of(location_); !closers.empty();) {
            if (const Closer closer = closers.take(); !track_.has(closer.place.position)) {
                Event event = closer.event();
                edges_.last_metrics.put_with(event, next_);
            }
        }
        findings_.count(Severity::notice, label_, "events in the window whose other half is not, dropped", halves_);
    }

private:
    void before(Event& event) {
        const bool is_open = !to_carry_.empty() && to_carry_.front() == position_;
        to_carry_ = to_carry_.subspan(is_open ? 1 : 0);
        const bool carried = is_open ? !track_.has(position_) : prepares_receive(event.type) && track_.has(position_);
        // A link that is closed before the window leaves no trace, and may have been passed over in part.
        if ((is_open || carried || LinkFilter::remembers(event)) && links_.admits(event, !carried)) {
            event.time = window_.first;
            edges_.first_metrics.put_with(event, next_);
        }
    }

    [[gnu::noinline]] void inside(Event& event) {
        const auto lifetime = lifetime_of(event);
        if (!links_.admits(event, track_.has(position_) || (lifetime && !plan_.lifetimes.at(*lifetime)))) {
            ++halves_;
            return;
        }
        if (event.type == EventType::BufferFlush) {
            event[Field::stop_time] = std::min(event[Field::stop_time], window_.last);
        }
        next_.put(event);
    }

    const Plan& plan_;
    Ref<Location> location_;
    Window window_;
    const Edges& edges_;
    const std::string& label_;
    Marks::Track track_;
    LinkFilter links_;
    EventSink& next_;
    Findings& findings_;
    std::span<const std::uint64_t> to_carry_;
    std::uint64_t position_ = 0;
    /// No event between `position_` and this has a mark.
    std::uint64_t unmarked_ = 0;
    std::uint64_t halves_ = 0;
    bool passed_ = false;
};

template <class T>
void withdraw_lifetimes(const Plan& plan, Table<T>& table, std::uint32_t promise) {
    for (std::size_t id = 0; id < table.size(); ++id) {
        const auto found = plan.lifetimes.find({T::kind, id});
        if (found == plan.lifetimes.end() ? plan.stopped_early : !found->second) {
            table.rows[id].flags &= ~promise;
        }
    }
}

void cut_definitions(const Plan& plan, Definitions& definitions) {
    const Span window = plan.windows.common;
    const auto end_of = [](const Marker& marker) { return Wide{marker.time} + marker.duration; };
    std::erase_if(definitions.markers.rows,
                  [&](const Marker& marker) { return marker.time > window.last || end_of(marker) < window.first; });
    for (Marker& marker : definitions.markers) {
        const auto end = static_cast<Ticks>(std::min<Wide>(end_of(marker), window.last));
        marker.time = std::max(marker.time, window.first);
        marker.duration = end - marker.time;
    }
    withdraw_lifetimes(plan, definitions.comms, OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS);
    withdraw_lifetimes(plan, definitions.windows, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
}

/// The first and the last tick that a cut keeps. The trace remembers if that is not all of it.
Span window_of(parallel::World& world, const Cut& step, Trace& trace) {
    const Span span = analysis::span_of(world, trace);
    const std::uint64_t rate = trace.definitions.clock.rate;
    if (span.empty()) {
        return {0, undefined64};
    }
    const Span window{step.from.empty() ? 0 : Edge(step.from).on(span, rate),
                      step.to.empty() ? undefined64 : Edge(step.to).on(span, rate)};
    if (window.first > span.last) {
        fail("the cut starts at '{}', but the trace lasts only {}.", step.from,
             format_duration(static_cast<double>(span.length()) / static_cast<double>(rate)));
    }
    if (window.empty()) {
        refuse_empty_window(step);
    }
    if (window.first > span.first || window.last < span.last) {
        trace.anchor.set_property(cut_property, "true");
    }
    return window;
}

void cut(Context context, Windows windows, Trace& trace, Cleanup& cleanup) {
    parallel::World& world = context.world;
    analysis::Survey survey(world, trace);
    const bool moves_events = split_task_calls(survey, trace, [&](const analysis::TaskPause& pause) {
        return !pause.nested && (pause.from < windows[pause.suspended.location].first ||
                                 pause.to > windows[pause.resumed.location].last);
    });
    windows.positions_hold = !moves_events;
    const auto orders =
        std::make_shared<const CutOrders>(CutOrders{plan_cut(survey, windows), survey.contexts, trace.labels});
    Plan& plan = *orders->plan;
    cut_definitions(plan, trace.definitions);
    correct_completeness(world, plan.lost, trace.anchor);
    trace.add_stage([orders](const Stream& stream, EventSink& next, Findings& findings) {
        return std::make_unique<CutStage>(*orders, stream, next, findings);
    });
    cleanup.events_changed(Sweep::most, std::move(plan.usage));
}

} // namespace
} // namespace cutting

void validate(const Cut& step) {
    if (!step.iterations.empty()) {
        iterations_of(step);
    }
    const auto edge = [](const std::string& text) {
        return text.empty() ? std::nullopt : std::optional(cutting::Edge(text));
    };
    const auto from = edge(step.from);
    const auto to = edge(step.to);
    if (from && to && from->is_share == to->is_share && from->amount > to->amount) {
        cutting::refuse_empty_window(step);
    }
}

void apply_step(const Cut& step, Chain& chain) {
    Trace& trace = chain.trace();
    if (!step.iterations.empty()) {
        trace.anchor.set_property(cut_property, "true");
        cutting::cut(chain.context, iteration_windows(chain.context, step, trace), trace, chain.cleanup);
        return;
    }
    const Span window = cutting::window_of(chain.context.world, step, trace);
    chain.defer(
        [&chain, window] { cutting::cut(chain.context, {Window{window}}, chain.trace_ahead(), chain.cleanup); });
}

} // namespace froom::operators
