#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Reads a .prv file, with the .pcf and the .row beside it.
Trace read_paraver_trace(const Request& request, Pass& pass);
/// The same, with the paths of those two. Either may be empty.
Trace read_paraver_trace(const Request& request, const std::string& pcf, const std::string& row, Pass& pass);

} // namespace froom::sources
