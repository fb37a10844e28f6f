#pragma once

#include "sources/metrics/recording.hpp"
#include "sources/source.hpp"

namespace froom::sources::metrics {

/// Reads a file of any metric format. `host` is for series that name none, and may be empty.
Recording read_recording(const Request& request, const std::string& host, Pass& pass);

bool is_hdf5(std::string_view head);
Recording read_slurm_profile(const Request& request, Pass& pass);

bool is_adios_profile(std::string_view head);
Recording read_adios_profile(const Request& request, const std::string& host, Pass& pass);

Recording read_csv(const Request& request, const std::string& host, Pass& pass);

} // namespace froom::sources::metrics
