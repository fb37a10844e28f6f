#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Whether a file holds metric series, by the first 64 KiB of its uncompressed content. The event logs are asked
/// first, except that HDF5 and ADIOS2's profile, which is a JSON array too, are known by `is_certainly_metrics`.
bool is_certainly_metrics(std::string_view head);

/// Reads a Slurm profile, an ADIOS2 profile or else CSV, as `read_source` describes. `host` is for series that name
/// none, and may be empty.
Trace read_metrics(const Request& request, const std::string& host, Pass& pass);

} // namespace froom::sources
