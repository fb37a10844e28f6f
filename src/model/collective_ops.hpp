#pragma once

// Which way the data of a collective operation flows.

#include <otf2/OTF2_Events.h>

namespace froom {

/// From the root to all members.
constexpr bool fans_out(OTF2_CollectiveOp op) {
    return op == OTF2_COLLECTIVE_OP_BCAST || op == OTF2_COLLECTIVE_OP_SCATTER || op == OTF2_COLLECTIVE_OP_SCATTERV;
}

/// From all members to the root.
constexpr bool fans_in(OTF2_CollectiveOp op) {
    return op == OTF2_COLLECTIVE_OP_REDUCE || op == OTF2_COLLECTIVE_OP_GATHER || op == OTF2_COLLECTIVE_OP_GATHERV;
}

constexpr bool has_root(OTF2_CollectiveOp op) {
    return fans_out(op) || fans_in(op);
}

/// From each member to those after it.
constexpr bool is_scan(OTF2_CollectiveOp op) {
    return op == OTF2_COLLECTIVE_OP_SCAN || op == OTF2_COLLECTIVE_OP_EXSCAN;
}

} // namespace froom
