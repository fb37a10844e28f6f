#include "analysis/diagnosis/step_times.hpp"

namespace froom::analysis {
namespace {

std::vector<Ref<Region>> step_marks(const Definitions& definitions, const RegionKinds& kinds) {
    std::vector<Ref<Region>> marks;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        if (kinds[Ref<Region>(id)].construct == Construct::step) {
            marks.emplace_back(id);
        }
    }
    return marks;
}

void widen_step(StepTime& step, const StepTime& other) {
    step = {other.run, other.region, std::min(step.start, other.start), std::max(step.time, other.time)};
}

} // namespace

StepTimes::StepTimes(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds)
    : StackObserver(survey), world_(survey.world),
      marks_(world_.broadcast(step_marks(survey.trace.definitions, kinds))),
      runs_(survey.by_stream([&](Ref<Location> location) {
          return layout[location].device == undefined32 ? layout[location].run : undefined32;
      })) {}

void StepTimes::closed(const OpenCall& call, Ticks end, Ending /*ending*/) {
    if (run_ != undefined32 && std::binary_search(marks_.begin(), marks_.end(), call.region)) {
        widen_step(steps_[{run_, call.region}], {run_, call.region, call.start, end - call.start});
    }
}

std::vector<StepTime> StepTimes::finish() {
    const auto all = world_.reduce(std::move(steps_), [](auto& into, const auto& next) {
        for (const auto& [key, step] : next) {
            widen_step(into[key], step);
        }
    });
    std::vector<StepTime> steps;
    steps.reserve(all.size());
    for (const auto& [key, step] : all) {
        steps.push_back(step);
    }
    std::stable_sort(steps.begin(), steps.end(), [](const StepTime& a, const StepTime& b) {
        return std::tie(a.run, a.start) < std::tie(b.run, b.start);
    });
    return steps;
}

} // namespace froom::analysis
