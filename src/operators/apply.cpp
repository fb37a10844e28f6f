#include "operators/apply.hpp"

#include "model/activity.hpp"
#include "model/error.hpp"
#include "model/layout_memory.hpp"
#include "operators/operators.hpp"
#include "operators/select/choice.hpp"
#include "operators/transform/transform.hpp"

namespace froom::operators {
namespace {

void validate(const Anonymize& /*step*/) {}

void validate(const RepairClocks& /*step*/) {}

void validate(const Transform& step) {
    if (!step.start) {
        fail<UsageError>("the transform '{}' has no `start` function.", step.name);
    }
}

/// Applies one step after another.
class StepRunner {
public:
    StepRunner(Context context, Trace& trace, AnonymizeState& anonymize_state)
        : context_(context), trace_(trace), anonymize_state_(anonymize_state) {}

    void operator()(const Cut& step) {
        cut_if_due();
        window_ = window_of(context_.world, step, trace_);
    }
    /// It overtakes a cut just before it, which then need not read the dropped locations.
    void operator()(const Select& step) { select(context_, step, trace_, cleanup_); }
    void operator()(const Filter& step) {
        cut_if_due();
        filter(context_, step, trace_, cleanup_);
    }
    void operator()(const Rename& step) {
        keeping_region_kinds([&] { rename(context_, step, trace_, cleanup_); });
    }
    void operator()(const Connect& step) {
        cut_if_due();
        connect(context_, step, trace_, cleanup_);
    }
    void operator()(const RepairClocks& step) {
        settle();
        repair_clocks(context_, step, trace_);
    }
    void operator()(const Anonymize& step) {
        settle();
        keeping_region_kinds([&] { anonymize(context_, step, trace_, anonymize_state_); });
    }
    void operator()(const Transform& step) {
        settle();
        add_transform(context_, step, trace_);
        cleanup_.events_changed(Sweep::most, std::nullopt);
    }

    void settle() {
        cut_if_due();
        clean_up(context_.world, trace_, std::exchange(cleanup_, {}));
    }

private:
    void keeping_region_kinds(const std::function<void()>& change_names) {
        RegionKinds kinds(trace_.definitions);
        change_names();
        kinds.refine(RegionKinds(trace_.definitions));
        kinds.store_in(trace_.definitions);
    }

    void cut_if_due() {
        if (const auto window = std::exchange(window_, std::nullopt)) {
            cut(context_, *window, trace_, cleanup_);
        }
    }

    Context context_;
    Trace& trace_;
    AnonymizeState& anonymize_state_;
    Cleanup cleanup_;
    std::optional<Span> window_;
};

} // namespace

void check(const Step& step) {
    std::visit([](const auto& chosen) { validate(chosen); }, step);
}

std::vector<bool> dropped_unread(const std::vector<Step>& steps, const Trace& trace) {
    const std::size_t first = !steps.empty() && std::holds_alternative<Cut>(steps.front()) ? 1 : 0;
    std::vector<bool> dropped;
    if (const Select* step = first < steps.size() ? std::get_if<Select>(&steps[first]) : nullptr) {
        Findings said_later;
        for (const std::uint8_t stays : selecting::choose_locations(*step, trace, said_later)) {
            dropped.push_back(stays == 0);
        }
    }
    return dropped;
}

void apply(Context context, const std::vector<Step>& steps, Trace& trace, AnonymizeState& anonymize_state) {
    if (steps.empty()) {
        return;
    }
    const LayoutMemory layout(trace.definitions, trace.labels);
    StepRunner runner(context, trace, anonymize_state);
    for (const Step& step : steps) {
        std::visit(runner, step);
    }
    runner.settle();
    layout.restore(trace.definitions, trace.labels);
}

} // namespace froom::operators
