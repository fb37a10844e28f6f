#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Reads a Pajé trace by its own header.
Trace read_paje_trace(const Request& request, Pass& pass);

} // namespace froom::sources
