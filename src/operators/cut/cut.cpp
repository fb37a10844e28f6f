#include "analysis/spans.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "operators/common/callees.hpp"
#include "operators/common/sieve.hpp"
#include "operators/cut/survey.hpp"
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
    Plan plan;
    ContextTree contexts;
    std::vector<std::string> labels;
};

class CutStage final : public Stage {
public:
    CutStage(CutOrders& orders, const Stream& stream, EventSink& next, Findings& findings)
        : plan_(orders.plan), window_(plan_.window), edges_(plan_.edges.at(stream.location)),
          label_(orders.labels.at(index_of(stream.input))), track_(orders.plan.verdicts.of(stream.location)),
          sieve_(orders.contexts), next_(next), findings_(findings), to_carry_(edges_.carried) {}

    void put(Event& event) override {
        if (event.time < window_.first) {
            before(event);
        } else if (event.time > window_.last) {
            passed_ = true;
        } else if (is_on_region(event.type)) {
            track_.drops_next();
            next_.put(event);
        } else {
            inside(event);
        }
    }

    void put_run(std::span<RegionEvent> run) override {
        if (run.front().time >= window_.first && run.back().time <= window_.last) {
            track_.skip(run.size());
            next_.put_run(run);
        } else if (run.back().time < window_.first &&
                   (to_carry_.empty() || to_carry_.front() >= position_ + run.size())) {
            track_.skip(run.size());
            position_ += run.size();
        } else {
            Stage::put_run(run);
        }
    }

    [[nodiscard]] bool satisfied() const override { return passed_ || next_.satisfied(); }

    void finish() override {
        for (auto [opener, closer] : edges_.closers) {
            if (passed_ && !track_.drops(opener)) {
                put_at_edge(closer, window_.last, edges_.last_metrics);
            }
        }
        findings_.count(Severity::notice, label_, "events in the window whose other half is not, dropped", halves_);
    }

private:
    void before(Event& event) {
        const bool condemned = track_.drops_next();
        const bool carried = !to_carry_.empty() && to_carry_.front() == position_;
        ++position_;
        if (carried) {
            to_carry_ = to_carry_.subspan(1);
        }
        if (sieve_.admits(event, condemned || !carried)) {
            put_at_edge(event, window_.first, edges_.first_metrics);
        }
    }

    [[gnu::noinline]] void inside(Event& event) {
        const auto lifetime = lifetime_of(event);
        if (!sieve_.admits(event, track_.drops_next() || (lifetime && plan_.broken_lifetimes.contains(*lifetime)))) {
            ++halves_;
            return;
        }
        if (event.type == EventType::BufferFlush) {
            event[Field::stop_time] = std::min(event[Field::stop_time], window_.last);
        }
        next_.put(event);
    }

    [[gnu::noinline]] void put_at_edge(Event& event, Ticks edge, const std::vector<Event>& metrics) {
        if (enters(event) || leaves(event)) {
            for (Event metric : metrics) {
                metric.time = edge;
                next_.put(metric);
            }
        }
        event.time = edge;
        next_.put(event);
    }

    const Plan& plan_;
    Span window_;
    const Edges& edges_;
    const std::string& label_;
    Verdicts::Track track_;
    Sieve sieve_;
    EventSink& next_;
    Findings& findings_;
    std::span<const std::uint64_t> to_carry_;
    std::uint64_t position_ = 0; // counted only before the window
    std::uint64_t halves_ = 0;
    bool passed_ = false;
};

void cut_definitions(const Plan& plan, Definitions& definitions) {
    const Span window = plan.window;
    const auto end_of = [](const Marker& marker) { return Wide{marker.time} + marker.duration; };
    std::erase_if(definitions.markers.rows,
                  [&](const Marker& marker) { return marker.time > window.last || end_of(marker) < window.first; });
    for (Marker& marker : definitions.markers) {
        const auto end = static_cast<Ticks>(std::min<Wide>(end_of(marker), window.last));
        marker.time = std::max(marker.time, window.first);
        marker.duration = end - marker.time;
    }
    for (const auto& [kind, id] : plan.broken_lifetimes) {
        if (kind == Kind::comm && id < definitions.comms.size()) {
            definitions.comms.rows[id].flags &= ~OTF2_CommFlag{OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS};
        } else if (kind == Kind::rma_win && id < definitions.windows.size()) {
            definitions.windows.rows[id].flags &= ~OTF2_RmaWinFlag{OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS};
        }
    }
}

} // namespace
} // namespace cutting

void validate(const Cut& step) {
    const auto edge = [](const std::string& text) {
        return text.empty() ? std::nullopt : std::optional(cutting::Edge(text));
    };
    const auto from = edge(step.from);
    const auto to = edge(step.to);
    if (from && to && from->is_share == to->is_share && from->amount > to->amount) {
        cutting::refuse_empty_window(step);
    }
}

Span window_of(parallel::World& world, const Cut& step, const Trace& trace) {
    const Span span = analysis::span_of(world, trace);
    const std::uint64_t rate = trace.definitions.clock.rate;
    if (span.empty()) {
        return {0, undefined64};
    }
    const Span window{step.from.empty() ? 0 : cutting::Edge(step.from).on(span, rate),
                      step.to.empty() ? undefined64 : cutting::Edge(step.to).on(span, rate)};
    if (window.first > span.last) {
        fail("the cut starts at '{}', but the trace lasts only {}.", step.from,
             format_duration(static_cast<double>(span.length()) / static_cast<double>(rate)));
    }
    if (window.empty()) {
        cutting::refuse_empty_window(step);
    }
    return window;
}

void cut(Context context, const Span& window, Trace& trace, Untidy& untidy) {
    parallel::World& world = context.world;
    const auto orders = std::make_shared<cutting::CutOrders>();
    cutting::Plan& plan = orders->plan;
    plan.window = window;
    orders->contexts = world.broadcast(ContextTree(trace.definitions));
    orders->labels = trace.labels;

    cutting::survey(world, trace, plan);
    cutting::cut_definitions(plan, trace.definitions);
    correct_completeness(world, plan.lost, trace.anchor);
    trace.add_stage([orders](const Stream& stream, EventSink& next, Findings& findings) {
        return std::make_unique<cutting::CutStage>(*orders, stream, next, findings);
    });
    untidy.events_changed(Sweep::most, std::move(plan.sightings));
}

} // namespace froom::operators
