#pragma once

#include "pipeline/engine/locate.hpp"
#include "pipeline/placement/targets.hpp"

namespace froom::pipeline {

/// All that the job writes, and all that it reads.
Targets targets_of(const Job& job, const std::vector<Located>& inputs);

} // namespace froom::pipeline
