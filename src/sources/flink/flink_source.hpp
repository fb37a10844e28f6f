#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Reads the archive that Flink writes of a job for its history server.
Trace read_flink_archive(const Request& request, Pass& pass);

} // namespace froom::sources
