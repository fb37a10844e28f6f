#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Reads Chrome's trace event format: an object with `traceEvents`, or a bare array, which need not be closed.
Trace read_chrome_trace(const Request& request, Pass& pass);

} // namespace froom::sources
