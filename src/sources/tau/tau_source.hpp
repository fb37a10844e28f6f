#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Whether a file begins with the record that TAU writes first. It has no other header.
bool is_tau_trace(std::string_view head);

/// Reads a merged trace, or the files of one node's threads. The .edf is found beside them.
Trace read_tau_trace(const Request& request, Pass& pass);
Trace read_tau_trace(const Request& request, const std::string& event_types, Pass& pass);

} // namespace froom::sources
