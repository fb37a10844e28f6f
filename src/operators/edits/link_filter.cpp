#include "operators/edits/link_filter.hpp"

namespace froom::operators {

bool LinkFilter::admits_other(Event& event, bool marked) {
    const LinkKind kind = link_rule(event.type).kind;
    if (kind == LinkKind::rma_operation) {
        return admits_rma_operation(event, marked);
    }
    if (kind != LinkKind::none && (marked || !links_.empty())) {
        return admits_link(event, marked);
    }
    if (event.has(Field::calling_context)) {
        follow_context(event, marked);
    }
    return !marked;
}

bool LinkFilter::admits_link(const Event& event, bool marked) {
    const LinkKey key(event);
    const Fate* known = links_.innermost(key);
    const LinkRole role = link_rule(event.type).role;
    if (role == LinkRole::opens) {
        if (marked || known != nullptr) {
            links_.open(key, {!marked}, [](Fate) {});
        }
        return !marked;
    }
    const bool stays = !marked && (known == nullptr || known->stays);
    if (role == LinkRole::closes) {
        links_.close(key, [](Fate) {});
    }
    return stays;
}

// Several operations may share one completion, which stays if any of them does.
bool LinkFilter::admits_rma_operation(const Event& event, bool marked) {
    constexpr std::size_t remembered = 1U << 15U;
    const LinkKey key(event);
    Fate* known = links_.innermost(key);
    auto& [recent, older] = completed_locally_;
    const LinkRole role = link_rule(event.type).role;
    if (role == LinkRole::opens) {
        if (known == nullptr) {
            links_.open(key, {!marked}, [](Fate) {});
        } else {
            known->stays = known->stays || !marked;
        }
        recent.erase(key);
        older.erase(key);
        return !marked;
    }
    const bool wanted = known != nullptr ? known->stays : !recent.contains(key) && !older.contains(key);
    if (role == LinkRole::closes && links_.close(key, [](Fate) {}) && !wanted) {
        if (recent.size() == remembered) {
            older = std::exchange(recent, {});
        }
        recent.insert(key);
    }
    return wanted && !marked;
}

void LinkFilter::follow_context(Event& event, bool marked) {
    const std::uint64_t context = event[Field::calling_context];
    if (marked) {
        context_skipped_ = true;
    } else if (event.type == EventType::CallingContextLeave) {
        context_ = contexts_.parent(context);
    } else {
        if (std::exchange(context_skipped_, false)) {
            std::uint64_t& distance = event[Field::unwind_distance];
            distance = std::max(distance, contexts_.new_frames(context_, context) + 1);
        }
        context_ = context;
    }
}

} // namespace froom::operators
