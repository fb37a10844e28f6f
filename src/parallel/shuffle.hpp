#pragma once

#include "io/external_sort.hpp"
#include "parallel/world.hpp"

namespace froom::parallel {

/// Sends any number of flat records to the ranks that they are meant for, where they come out sorted.
///
/// Memory is fixed, even if all records go to one rank: they wait in a scratch file, and each round of the delivery
/// moves a few small blocks between two ranks: the fewer partners the ranks have, the more. The senders sort those,
/// so that a rank which gets all records has only to merge them.
template <class T, class Less = std::less<>>
class Shuffle {
public:
    explicit Shuffle(World& world, std::size_t memory = io::ExternalSort<T, Less>::default_memory)
        : world_(world), sorted_(memory),
          block_size_(
              std::max<std::size_t>(memory / 4 / sizeof(T) / static_cast<std::size_t>(world.size()), least_block)) {}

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
        if (pile.top.size() == least_block) { // most piles of many ranks stay small, and growing would copy
            pile.top.reserve(block_size_);
        }
        pile.top.push_back(record);
    }

    /// Collective, once, after the last `add`.
    void deliver() {
        const std::size_t blocks = blocks_per_round();
        while (world_.any(!piles_.empty())) {
            for (const auto& [sender, block] : world_.exchange(take_round(blocks))) {
                sorted_.add_sorted(block);
            }
        }
        scratch_ = io::Scratch(io::Scratch::unbuffered);
    }

    /// Not collective: the smallest of this rank's records not yet taken; nothing at the end.
    std::optional<T> next() { return sorted_.next(); }

private:
    static constexpr std::size_t least_block = 16;

    /// The records for one rank. In the scratch file, each block is followed by the offset of the one below it.
    struct Pile {
        std::vector<T> top;
        std::uint64_t below = undefined64;
    };

    [[nodiscard]] std::size_t block_bytes() const { return block_size_ * sizeof(T); }

    void push_block(Pile& pile) {
        io::sort_stretches(pile.top, Less());
        const std::uint64_t offset = scratch_.append(pile.top.data(), block_bytes());
        scratch_.append(&pile.below, sizeof pile.below);
        pile.below = offset;
        pile.top.clear();
    }

    /// A rank has room for one block from each rank, and for as many to go out.
    std::size_t blocks_per_round() {
        std::map<int, char> receivers;
        for (const auto& [rank, pile] : piles_) {
            receivers[rank] = 0;
        }
        const std::size_t partners = std::max({std::size_t{1}, piles_.size(), world_.exchange(receivers).size()});
        const auto keep_most = [](std::size_t& most, std::size_t next) { most = std::max(most, next); };
        return static_cast<std::size_t>(world_.size()) / world_.all_reduce(partners, keep_most);
    }

    std::map<int, std::vector<T>> take_round(std::size_t blocks) {
        std::map<int, std::vector<T>> outbox;
        for (auto entry = piles_.begin(); entry != piles_.end();) {
            Pile& pile = entry->second;
            std::vector<T>& going = outbox[entry->first];
            io::sort_stretches(pile.top, Less());
            going.swap(pile.top);
            while (pile.below != undefined64 && going.size() + block_size_ <= blocks * block_size_) {
                going.resize(going.size() + block_size_);
                scratch_.read(pile.below, &going[going.size() - block_size_], block_bytes());
                scratch_.read(pile.below + block_bytes(), &pile.below, sizeof pile.below);
            }
            io::sort_stretches(going, Less());
            entry = pile.below == undefined64 ? piles_.erase(entry) : std::next(entry);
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
