#pragma once

#include "sources/metrics/recording.hpp"

namespace froom::sources::metrics {

/// For each series of each file, the process of the MPI rank that it describes; UNDEFINED unless that is certain.
///
/// It is certain if a world of the files and a run of the trace fit each other and nothing else. They fit if they
/// agree in the hosts of their ranks, or in their number where either names no hosts, and if the world was alive in
/// the middle of the run. `runs` has the wall-clock span of each input of the trace, and is empty if that is unknown.
std::vector<std::vector<Ref<LocationGroup>>> match_ranks(const Definitions& definitions, const std::vector<Span>& runs,
                                                         const std::vector<Catalogue>& files);

} // namespace froom::sources::metrics
