#pragma once

#include "analysis/comparison/comparison.hpp"

namespace froom::sinks {

/// One screen, with the speed-up and its main cause first. `names` are what the user calls the two jobs.
std::string comparison_text(const analysis::Comparison& comparison, const analysis::OldAndNew<std::string>& names);

/// All of it, as docs/compare.md describes.
std::string comparison_json(const analysis::Comparison& comparison, const analysis::OldAndNew<std::string>& names);

} // namespace froom::sinks
