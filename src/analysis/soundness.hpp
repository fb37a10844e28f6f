#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// What a check has read.
struct Checked {
    std::uint64_t locations = 0;
    std::uint64_t events = 0;
    std::uint64_t messages = 0; ///< with both ends
};

/// Collective: reads every event of an archive that was opened as it is. Oddities become warnings, each with its
/// count and first place. If files are damaged, it reads the rest and then throws an Error that names the first few.
/// The result is valid on the root.
Checked check_soundness(Context context, const Trace& trace);

} // namespace froom::analysis
