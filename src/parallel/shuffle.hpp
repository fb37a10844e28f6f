#pragma once

#include "io/external_sort.hpp"
#include "parallel/world.hpp"

namespace froom::parallel {

/// Sends any number of flat records to the ranks that they are meant for, where they come out sorted.
///
/// Memory is fixed, even if all records go to one rank: they wait in a scratch file, and each round of the delivery
/// moves one small block between any two ranks.
template <class T, class Less = std::less<>>
class Shuffle {
public:
    explicit Shuffle(World& world, std::size_t memory = io::ExternalSort<T, Less>::default_memory)
        : world_(world), sorted_(memory),
          block_size_(std::max<std::size_t>(memory / 4 / sizeof(T) / static_cast<std::size_t>(world.size()), 16)) {}

    /// Not collective.
    void add(int rank, const T& record) {
        if (rank == world_.rank()) {
            sorted_.add(record);
            return;
        }
        Pile& pile = piles_[rank];
        if (pile.top.size() == block_size_) {
            push_block(pile);
        }
        pile.top.push_back(record);
    }

    /// Collective, once, after the last `add`.
    void deliver() {
        while (world_.any(!piles_.empty())) {
            for (const auto& [sender, block] : world_.exchange(take_round())) {
                for (const T& record : block) {
                    sorted_.add(record);
                }
            }
        }
        scratch_ = io::Scratch(io::Scratch::unbuffered);
    }

    /// Not collective: the smallest of this rank's records not yet taken; nothing at the end.
    std::optional<T> next() { return sorted_.next(); }

private:
    /// The records for one rank. In the scratch file, each block is followed by the offset of the one below it.
    struct Pile {
        std::vector<T> top;
        std::uint64_t below = undefined64;
    };

    [[nodiscard]] std::size_t block_bytes() const { return block_size_ * sizeof(T); }

    void push_block(Pile& pile) {
        const std::uint64_t offset = scratch_.append(pile.top.data(), block_bytes());
        scratch_.append(&pile.below, sizeof pile.below);
        pile.below = offset;
        pile.top.clear();
    }

    std::map<int, std::vector<T>> take_round() {
        std::map<int, std::vector<T>> outbox;
        for (auto entry = piles_.begin(); entry != piles_.end();) {
            Pile& pile = entry->second;
            outbox[entry->first].swap(pile.top);
            if (pile.below == undefined64) {
                entry = piles_.erase(entry);
                continue;
            }
            pile.top.resize(block_size_);
            scratch_.read(pile.below, pile.top.data(), block_bytes());
            scratch_.read(pile.below + block_bytes(), &pile.below, sizeof pile.below);
            ++entry;
        }
        return outbox;
    }

    World& world_;
    io::ExternalSort<T, Less> sorted_;
    std::size_t block_size_;
    std::map<int, Pile> piles_;
    io::Scratch scratch_{io::Scratch::unbuffered};
};

} // namespace froom::parallel
