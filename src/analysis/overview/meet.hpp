#pragma once

#include "parallel/world.hpp"

namespace froom::analysis::overview {

/// Collective: brings the parts with one key together, by `T::merge`, on the rank that owns `hash(key)`.
template <class Key, class T, class Hash>
std::map<Key, T> meet(parallel::World& world, std::map<Key, T> parts, Hash hash) {
    std::map<int, std::map<Key, T>> outbox;
    while (!parts.empty()) {
        auto part = parts.extract(parts.begin());
        const int owner = world.owner_of(hash(part.key()));
        outbox[owner].insert(std::move(part));
    }
    for (auto& [sender, received] : world.exchange(std::move(outbox))) {
        parts.merge(received);
        for (const auto& [key, part] : received) {
            parts.at(key).merge(part);
        }
    }
    return parts;
}

/// Adds element by element. `into` grows to fit.
inline void add_each(std::vector<std::uint64_t>& into, const std::vector<std::uint64_t>& amounts) {
    into.resize(std::max(into.size(), amounts.size()));
    for (std::size_t at = 0; at < amounts.size(); ++at) {
        into[at] += amounts[at];
    }
}

} // namespace froom::analysis::overview
