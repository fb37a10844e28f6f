#pragma once

#include "analysis/diagnosis/resources.hpp"
#include "analysis/survey.hpp"
#include "model/activity.hpp"
#include "model/job_layout.hpp"

namespace froom::analysis {

class StepTimes final : public StackObserver<StepTimes> {
public:
    /// Collective. `layout` and `kinds` are read on the root.
    StepTimes(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds);

    [[nodiscard]] bool is_needed() const { return !marks_.empty(); }
    /// Collective, once: by run and start, on the root.
    std::vector<StepTime> finish();

    void begin(const Stream& stream) override { run_ = runs_.at(stream.location); }
    void closed(const OpenCall& call, Ticks end, Ending ending);

private:
    parallel::World& world_;
    /// The regions that mark steps, ascending.
    std::vector<Ref<Region>> marks_;
    /// Of this rank's locations; `undefined32` for a device.
    std::map<Ref<Location>, std::uint32_t> runs_;
    std::uint32_t run_ = 0;
    std::map<std::pair<std::uint32_t, Ref<Region>>, StepTime> steps_;
};

} // namespace froom::analysis
