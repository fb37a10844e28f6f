#pragma once

#include "analysis/context.hpp"

namespace froom::sinks {

/// Collective: the root creates `path` with the page, which the engine then moves into place. Returns, on the root,
/// a few words on what was written.
std::string write_report(Context context, const Trace& trace, const std::string& title, const std::string& path);

} // namespace froom::sinks
