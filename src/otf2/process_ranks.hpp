#pragma once

#include "model/definitions.hpp"
#include "model/findings.hpp"

namespace froom::otf2 {

/// Turns each COMM_LOCATION_GROUPS group, whose members are still the ids in the file, into the COMM_LOCATIONS group of
/// its processes' master threads. That is how an archive before OTF2 3.2 says the same, and a paradigm cannot have
/// both. A process without a location gets an empty one, so that it stays a rank.
void name_ranks_by_master_thread(Definitions& definitions, FileIds& ids, const std::string& label, Findings& findings);

} // namespace froom::otf2
