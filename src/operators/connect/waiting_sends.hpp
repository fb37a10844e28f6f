#pragma once

#include "operators/connect/endpoints.hpp"

namespace froom::operators::connecting {

/// The sends of one key that have no receive yet, in a fixed amount of memory.
///
/// A send likes the receives after it, and a receive the sends before it, the nearer the better. Since all sends rank
/// the receives alike, the only stable matching is the one in which each receive in turn takes its favourite.
class WaitingSends {
public:
    /// Sends and receives must come in the order of their times.
    void add(const Endpoint& send) {
        const std::uint64_t slot = free_ != none ? std::exchange(free_, slots_.get(free_).below.top) : used_++;
        Pile& pile = piles_[send.party];
        tops_.erase(pile.arrival);
        slots_.set(slot, {send, pile});
        pile = {slot, ++arrivals_};
        tops_.emplace(pile.arrival, send.party);
    }

    /// The latest send of another party.
    std::optional<Endpoint> take_for(const Endpoint& receive) {
        auto top = tops_.begin();
        if (top != tops_.end() && top->second == receive.party) {
            ++top;
        }
        return top == tops_.end() ? std::nullopt : std::optional(take(top));
    }

    /// Calls `visit(send)` for each that is left, and makes ready for the next key.
    template <class Visit>
    void drain(Visit visit) {
        while (!tops_.empty()) {
            visit(take(tops_.begin()));
        }
        piles_.clear();
        used_ = 0;
        free_ = none;
    }

private:
    static constexpr std::uint64_t none = undefined64;

    /// A party's sends, by the slot of the latest and the number of its arrival.
    struct Pile {
        std::uint64_t top = none;
        std::uint64_t arrival = none;
    };
    /// Free slots form a pile too.
    struct Slot {
        Endpoint send;
        Pile below;
    };
    using Tops = std::map<std::uint64_t, std::uint64_t, std::greater<>>;

    Endpoint take(Tops::iterator top) {
        Pile& pile = piles_[top->second];
        tops_.erase(top);
        const Slot slot = slots_.get(pile.top);
        slots_.set(pile.top, {slot.send, {free_}});
        free_ = std::exchange(pile, slot.below).top;
        if (pile.top != none) {
            tops_.emplace(pile.arrival, slot.send.party);
        }
        return slot.send;
    }

    io::ScratchArray<Slot> slots_;
    std::uint64_t used_ = 0;
    std::uint64_t free_ = none;
    std::map<std::uint64_t, Pile> piles_; // by party
    /// The party of each pile, by the arrival of its top, latest first.
    Tops tops_;
    std::uint64_t arrivals_ = 0;
};

} // namespace froom::operators::connecting
