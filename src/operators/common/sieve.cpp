#include "operators/common/sieve.hpp"

namespace froom::operators {

bool Sieve::admits_other(Event& event, bool condemned) {
    const Bond bond = link_rule(event.type).bond;
    if (bond == Bond::rma_operation) {
        return admits_rma_operation(event, condemned);
    }
    if (bond != Bond::none && (condemned || !links_.empty())) {
        return admits_link(event, condemned);
    }
    if (event.has(Field::calling_context)) {
        follow_context(event, condemned);
    }
    return !condemned;
}

bool Sieve::admits_link(const Event& event, bool condemned) {
    const LinkKey key(event);
    const Fate* known = links_.innermost(key);
    const LinkRole role = link_rule(event.type).role;
    if (role == LinkRole::opens) {
        if (condemned || known != nullptr) {
            links_.open(key, {!condemned}, [](Fate) {});
        }
        return !condemned;
    }
    const bool stays = !condemned && (known == nullptr || known->stays);
    if (role == LinkRole::closes) {
        links_.close(key, [](Fate) {});
    }
    return stays;
}

// Several operations may share one completion, which stays if any of them does.
bool Sieve::admits_rma_operation(const Event& event, bool condemned) {
    constexpr std::size_t remembered = 1U << 15U;
    const LinkKey key(event);
    Fate* known = links_.innermost(key);
    auto& [recent, older] = completed_locally_;
    const LinkRole role = link_rule(event.type).role;
    if (role == LinkRole::opens) {
        if (known == nullptr) {
            links_.open(key, {!condemned}, [](Fate) {});
        } else {
            known->stays = known->stays || !condemned;
        }
        recent.erase(key);
        older.erase(key);
        return !condemned;
    }
    const bool wanted = known != nullptr ? known->stays : !recent.contains(key) && !older.contains(key);
    if (role == LinkRole::closes && links_.close(key, [](Fate) {}) && !wanted) {
        if (recent.size() == remembered) {
            older = std::exchange(recent, {});
        }
        recent.insert(key);
    }
    return wanted && !condemned;
}

void Sieve::follow_context(Event& event, bool condemned) {
    const std::uint64_t context = event[Field::calling_context];
    if (condemned) {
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
