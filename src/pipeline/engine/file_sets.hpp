#pragma once

#include "model/findings.hpp"
#include "pipeline/engine/locate.hpp"

#include <set>

namespace froom::pipeline {

/// Adds the paths of the files that a log of TAU or Paraver would bring along.
void add_companions(const std::string& log, std::set<std::string>& paths);

/// Makes one input of the files that are one log: a trace with the files that hold its names, and the threads of one
/// node of TAU's.
void gather_file_sets(std::vector<Located>& inputs, Findings& findings);

} // namespace froom::pipeline
