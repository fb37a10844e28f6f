#include "analysis/sync/awaiting.hpp"

#include "model/collective_ops.hpp"

namespace froom::analysis {

Pattern pattern_of(const Operation& part) {
    if (part.role != Role::collective) {
        return part.role == Role::thread_barrier || part.role == Role::finalize ? Pattern::barrier : Pattern::none;
    }
    return part.op == OTF2_COLLECTIVE_OP_BARRIER        ? Pattern::barrier
           : fans_out(part.op)                          ? Pattern::one_to_all
           : fans_in(part.op)                           ? Pattern::all_to_one
           : is_scan(part.op)                           ? Pattern::prefix
           : part.op < OTF2_COLLECTIVE_OP_CREATE_HANDLE ? Pattern::all_to_all
                                                        : Pattern::none;
}

bool awaits(const Operation& part) {
    const bool is_root = part.member == part.peer;
    switch (pattern_of(part)) {
    case Pattern::none:
        return false;
    case Pattern::barrier:
        return true;
    case Pattern::one_to_all:
        return !is_root && part.received != 0;
    case Pattern::all_to_one:
        return is_root;
    default:
        return (part.bytes | part.received) != 0;
    }
}

bool is_awaited(const Operation& part) {
    switch (pattern_of(part)) {
    case Pattern::one_to_all:
        return part.member == part.peer;
    case Pattern::all_to_one:
        return part.bytes != 0;
    default:
        return awaits(part);
    }
}

void for_each_cause(std::span<const Operation> parts,
                    const std::function<void(const Operation& waiter, const Operation& cause)>& visit) {
    const bool is_prefix = pattern_of(parts.front()) == Pattern::prefix;
    std::array<const Operation*, 3> latest{}; // by side
    const auto offer = [&](const Operation& part) {
        const Operation*& known = latest.at(part.side);
        known = is_awaited(part) && (known == nullptr || part.post.time > known->post.time) ? &part : known;
    };
    if (!is_prefix) {
        std::for_each(parts.begin(), parts.end(), offer);
    }
    for (const Operation& part : parts) {
        if (is_prefix) {
            offer(part);
        }
        const Operation* cause = latest.at(part.side == 0 ? 0U : 3U - part.side);
        if (cause != nullptr && awaits(part) && pattern_of(part) == pattern_of(*cause)) {
            visit(part, *cause);
        }
    }
}

bool is_binding(const Operation& waiter, const Operation& cause) {
    if (pattern_of(waiter) == Pattern::barrier) {
        return waiter.role != Role::finalize;
    }
    return waiter.received != 0 && (cause.bytes != 0 || pattern_of(waiter) == Pattern::one_to_all) &&
           waiter.op != OTF2_COLLECTIVE_OP_ALLTOALLV && waiter.op != OTF2_COLLECTIVE_OP_ALLTOALLW;
}

} // namespace froom::analysis
