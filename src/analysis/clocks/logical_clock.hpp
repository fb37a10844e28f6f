#pragma once

#include "analysis/clocks/precedences.hpp"

namespace froom::analysis::clocks {

struct Replayed {
    /// The waiters that were earlier than a cause, and the longest delay that any event got.
    std::uint64_t delayed = 0;
    Ticks longest = 0;
    /// The waiters that stay early, since their causes depend on them.
    std::uint64_t in_cycles = 0;
};

/// Collective: Rabenseifner's controlled logical clock, on top of the lines. Each waiter that is early is delayed until
/// `latency` after its cause. Later events of its clock follow, and earlier ones lead up to it as far as their own
/// waiters let them. The root does the work in scratch space, and gets the result and the rises, which lack their
/// reader.
Replayed run_logical_clock(const Precedences& precedences, const std::vector<Line>& lines, Ticks latency,
                           const std::function<void(Rise)>& take);

} // namespace froom::analysis::clocks
