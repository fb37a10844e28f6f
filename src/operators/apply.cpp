#include "operators/apply.hpp"

#include "model/activity.hpp"
#include "model/layout_memory.hpp"
#include "operators/operators.hpp"
#include "operators/select/choice.hpp"

namespace froom::operators {

template <class Struct>
void validate_in_its_folder(const Struct& step) {
    void validate(const Struct&);
    validate(step);
}

template <class Struct>
void apply_in_its_folder(const Struct& step, Chain& chain) {
    void apply_step(const Struct&, Chain&);
    apply_step(step, chain);
}

Trace& Chain::trace() {
    if (const auto work = std::exchange(deferred_, nullptr)) {
        work();
    }
    return trace_;
}

Trace& Chain::clean_trace() {
    trace();
    clean_up(context.world, trace_, std::exchange(cleanup, {}));
    return trace_;
}

void Chain::defer(std::function<void()> work) {
    trace();
    deferred_ = std::move(work);
}

void Chain::keeping_region_kinds(const std::function<void()>& change_names) {
    RegionKinds kinds(trace_.definitions);
    change_names();
    kinds.refine(RegionKinds(trace_.definitions));
    kinds.store_in(trace_.definitions);
}

void check(const Step& step) {
    std::visit([](const auto& chosen) { validate_in_its_folder(chosen); }, step);
}

std::vector<bool> dropped_unread(const std::vector<Step>& steps, const Trace& trace) {
    // The main loop is that of all ranks.
    const Cut* cut = steps.empty() ? nullptr : std::get_if<Cut>(&steps.front());
    const std::size_t first = cut != nullptr && cut->iterations.empty() ? 1 : 0;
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
    Chain chain(context, trace, anonymize_state);
    const auto repairs = [](const Step& step) { return std::holds_alternative<RepairClocks>(step); };
    auto repairs_left = std::count_if(steps.begin(), steps.end(), repairs);
    for (const Step& step : steps) {
        repairs_left -= repairs(step) ? 1 : 0;
        chain.repair_follows = repairs_left != 0;
        std::visit([&](const auto& chosen) { apply_in_its_folder(chosen, chain); }, step);
    }
    chain.clean_trace();
    layout.restore(trace.definitions, trace.labels);
}

} // namespace froom::operators
