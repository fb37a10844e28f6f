#pragma once

#include "io/external_sort.hpp"
#include "parallel/world.hpp"

namespace froom::parallel {

/// Sends any number of flat records to the ranks that they are meant for, where they come out sorted.
///
/// Memory is fixed, even if all records go to one rank: they wait in a scratch file, and each round of the delivery
/// moves a few small blocks between two ranks: the fewer partners the ranks have, the more. The senders sort and pack
/// those, so that a rank which gets all records has only to merge them.
template <class T, class Less = std::less<>>
class Shuffle {
public:
    explicit Shuffle(World& world, std::size_t memory = io::ExternalSort<T, Less>::default_memory)
        : world_(world), sorted_(memory),
          block_size_(std::max<std::size_t>(memory / sizeof(T) / static_cast<std::size_t>(world.size()), least_block)) {
    }

    /// Not collective.
    void add(int rank, const T& record) { rank == world_.rank() ? sorted_.add(record) : add_for_other(rank, record); }

    /// Collective, once, after the last `add`.
    void deliver() {
        const std::size_t blocks = blocks_per_round();
        while (world_.any(!piles_.empty())) {
            for (const auto& [sender, arrived] : world_.exchange(take_round(blocks))) {
                for (const Block& block : arrived) {
                    sorted_.add_packed(block);
                }
            }
        }
        scratch_ = io::Scratch(io::Scratch::unbuffered);
    }

    /// Not collective: the smallest of this rank's records not yet taken; nothing at the end.
    std::optional<T> next() { return sorted_.next(); }

private:
    static constexpr std::size_t least_block = 16;
    using Block = std::vector<char>;

    /// Where a block lies in the scratch file. It is followed there by the place of the one below it.
    struct Place {
        std::uint64_t offset = 0;
        std::uint64_t size = 0;
    };
    /// The records for one rank.
    struct Pile {
        std::vector<T> top;
        Place below;
    };

    void add_for_other(int rank, const T& record) {
        Pile& pile = piles_[rank];
        if (pile.top.size() == block_size_) {
            const std::span block = sorted_.packed(pile.top);
            const Place place{scratch_.append(block.data(), block.size()), block.size()};
            scratch_.append(&pile.below, sizeof pile.below);
            pile.below = place;
            pile.top.clear();
        }
        if (pile.top.size() == least_block) { // most piles of many ranks stay small, and growing would copy
            pile.top.reserve(block_size_);
        }
        pile.top.push_back(record);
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

    std::map<int, std::vector<Block>> take_round(std::size_t blocks) {
        std::map<int, std::vector<Block>> outbox;
        for (auto entry = piles_.begin(); entry != piles_.end();) {
            Pile& pile = entry->second;
            std::vector<Block>& going = outbox[entry->first];
            if (!pile.top.empty()) {
                const std::span top = sorted_.packed(std::exchange(pile.top, {}));
                going.emplace_back(top.begin(), top.end());
            }
            while (pile.below.size != 0 && going.size() < blocks) {
                const Place place = pile.below;
                scratch_.read(place.offset, going.emplace_back(place.size).data(), place.size);
                scratch_.read(place.offset + place.size, &pile.below, sizeof pile.below);
            }
            entry = pile.below.size == 0 ? piles_.erase(entry) : std::next(entry);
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
