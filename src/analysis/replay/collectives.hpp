#pragma once

// The arguments of a collective operation, from the bytes that its members have recorded.

#include "model/collective_ops.hpp"

#include <cstdint>
#include <span>
#include <vector>

namespace froom::analysis::replay {

struct Payload {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
};

struct CollectiveArguments {
    std::uint64_t bytes = 0;
    /// One for each member, where the operation takes them. An Alltoallv has those to send and then those to receive.
    std::vector<std::uint64_t> counts;
};

/// By rank; empty if the members contradict each other. With `is_plain`, bytes that go to several members count once.
/// An Alltoallv records only each member's sums, so these are spread over the pairs in proportion.
std::vector<CollectiveArguments> arguments_of(OTF2_CollectiveOp op, std::uint32_t root,
                                              std::span<const Payload> members, bool is_plain);

} // namespace froom::analysis::replay
