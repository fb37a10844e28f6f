#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// The tree of call paths. A path is a number; 0 is the root, which stands for the time outside all regions. An
/// observer sets `call.mark = paths.child(stack.caller().mark, call.region)` when a call opens.
class CallPaths {
public:
    struct Node {
        std::uint32_t parent = 0;
        Ref<Region> region;
    };

    /// Adds it if it is new.
    std::uint32_t child(std::uint64_t parent, Ref<Region> region) {
        const std::uint64_t key = parent << 32U | region.id;
        std::size_t at = slot_for(key);
        for (; slots_[at].path != 0; at = (at + 1) & (slots_.size() - 1)) {
            if (slots_[at].key == key) {
                return slots_[at].path;
            }
        }
        return add(at, key);
    }

    [[nodiscard]] const Node& operator[](std::uint64_t path) const { return nodes_[path]; }

    /// Collective: numbers the paths of all ranks depth first, with siblings by their region, which does not depend on
    /// the ranks. Returns the new number of each path of this rank. `all` becomes the whole tree, on the root.
    std::vector<std::uint32_t> unite(parallel::World& world, std::vector<Node>& all) const;

private:
    struct Slot {
        std::uint64_t key = 0;
        std::uint32_t path = 0;
    };

    [[nodiscard]] std::size_t slot_for(std::uint64_t key) const {
        return ((key * 0x9E3779B97F4A7C15U) >> 32U) & (slots_.size() - 1);
    }
    std::uint32_t add(std::size_t slot, std::uint64_t key);

    /// By path. A parent comes before its children.
    std::vector<Node> nodes_{1};
    std::vector<Slot> slots_{64};
};

} // namespace froom::analysis
