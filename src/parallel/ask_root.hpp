#pragma once

#include "parallel/world.hpp"

#include <set>

namespace froom::parallel {

/// Collective: for each of this rank's keys, what `answer(key)` gives on the root. So a rank learns of the definitions
/// that it meets, and need not hold them all.
template <class Key, class Answer>
auto ask_root(World& world, const std::set<Key>& keys, Answer answer) {
    std::vector<std::map<Key, decltype(answer(*keys.begin()))>> answers;
    for (const std::vector<Key>& asked : world.gather(std::vector<Key>(keys.begin(), keys.end()))) {
        auto& own = answers.emplace_back();
        for (const Key& key : asked) {
            own.emplace_hint(own.end(), key, answer(key));
        }
    }
    return world.scatter(std::move(answers));
}

} // namespace froom::parallel
