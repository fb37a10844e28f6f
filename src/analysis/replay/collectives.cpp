#include "analysis/replay/collectives.hpp"

#include "model/time.hpp"

namespace froom::analysis::replay {
namespace {

std::vector<CollectiveArguments> spread_over_pairs(std::span<const Payload> members) {
    const std::size_t size = members.size();
    std::vector<std::uint64_t> room;
    UnsignedWide all_room = 0;
    UnsignedWide all_sent = 0;
    for (const Payload& member : members) {
        all_room += room.emplace_back(member.received);
        all_sent += member.sent;
    }
    if (all_room != all_sent) {
        return {};
    }
    std::vector<CollectiveArguments> all(size, {0, std::vector<std::uint64_t>(2 * size)});
    for (std::size_t from = 0; from < size; ++from) {
        std::uint64_t left = members[from].sent;
        UnsignedWide room_ahead = all_room;
        for (std::size_t to = 0; to < size && left != 0; ++to) {
            const auto share = static_cast<std::uint64_t>(UnsignedWide{left} * room[to] / room_ahead);
            all[from].counts[to] = all[to].counts[size + from] = share;
            room_ahead -= room[to];
            room[to] -= share;
            left -= share;
        }
        all_room -= members[from].sent;
    }
    return all;
}

} // namespace

std::vector<CollectiveArguments> arguments_of(OTF2_CollectiveOp op, std::uint32_t root,
                                              std::span<const Payload> members, bool is_plain) {
    const std::size_t size = members.size();
    const std::uint64_t copies = is_plain ? 1 : size;
    // The root's own part may be in place, and is then not recorded.
    const Payload& other = members[(root + std::size_t{1}) % size];
    std::vector<CollectiveArguments> all(size);
    const auto everyone = [&](std::uint64_t bytes) { return std::vector<CollectiveArguments>(size, {bytes}); };
    const auto each = [&](std::uint64_t Payload::*measure, std::uint64_t divisor) {
        std::vector<std::uint64_t> counts;
        for (std::size_t rank = 0; rank < size; ++rank) {
            all[rank].bytes = counts.emplace_back(members[rank].*measure / divisor);
        }
        for (std::size_t rank = 0; rank < size; ++rank) {
            all[rank].counts = !has_root(op) || rank == root ? counts : std::vector<std::uint64_t>();
        }
        return all;
    };
    switch (op) {
    case OTF2_COLLECTIVE_OP_BARRIER:
        return all;
    case OTF2_COLLECTIVE_OP_BCAST:
    case OTF2_COLLECTIVE_OP_SCATTER:
        return everyone(other.received);
    case OTF2_COLLECTIVE_OP_REDUCE:
    case OTF2_COLLECTIVE_OP_GATHER:
        return everyone(other.sent);
    case OTF2_COLLECTIVE_OP_GATHERV:
        return each(&Payload::sent, 1);
    case OTF2_COLLECTIVE_OP_SCATTERV:
        return each(&Payload::received, 1);
    case OTF2_COLLECTIVE_OP_ALLGATHERV:
        return each(&Payload::sent, copies);
    case OTF2_COLLECTIVE_OP_ALLTOALLV:
    case OTF2_COLLECTIVE_OP_ALLTOALLW:
        return spread_over_pairs(members);
    case OTF2_COLLECTIVE_OP_REDUCE_SCATTER:
        if (!is_plain) {
            return each(&Payload::received, size);
        }
        for (std::size_t rank = 0; rank < size; ++rank) { // only the sum is known
            const std::uint64_t share = (other.sent + rank) / size;
            std::for_each(all.begin(), all.end(), [&](CollectiveArguments& one) { one.counts.push_back(share); });
        }
        return all;
    case OTF2_COLLECTIVE_OP_SCAN:
        return everyone(members.back().received / copies);
    case OTF2_COLLECTIVE_OP_EXSCAN:
        return everyone(members.back().received / std::max<std::uint64_t>(copies - 1, 1));
    default:
        return everyone(members[0].received / copies);
    }
}

} // namespace froom::analysis::replay
