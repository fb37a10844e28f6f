#pragma once

// Who waits for whom in a collective operation.

#include "analysis/sync/operation.hpp"

namespace froom::analysis {

enum class Pattern : std::uint8_t {
    none,       ///< the creation of a handle, or the like
    barrier,    ///< all wait for all
    all_to_all, ///< the same among those that exchange bytes
    one_to_all, ///< those that receive bytes wait for the root
    all_to_one, ///< the root waits for those that send bytes
    prefix,     ///< each waits for the ranks before it
};

Pattern pattern_of(const Operation& part);

/// Whether `part` waits for others, and whether others wait for it. On an inter-communicator, the others are those of
/// the other side.
bool awaits(const Operation& part);
bool is_awaited(const Operation& part);

/// Calls `visit(waiter, cause)` for each part of an instance that waits for others, with the one of them that was
/// posted last, which may be the waiter itself. A tie goes to the lowest rank.
void for_each_cause(std::span<const Operation> parts,
                    const std::function<void(const Operation& waiter, const Operation& cause)>& visit);

/// Whether the waiter cannot complete before the cause has begun. It can where the two need not exchange anything, as
/// in an Alltoallv.
bool is_binding(const Operation& waiter, const Operation& cause);

} // namespace froom::analysis
