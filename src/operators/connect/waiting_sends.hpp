#pragma once

#include "operators/connect/endpoints.hpp"

namespace froom::operators::connecting {

/// The sends of one key that have no receive yet.
///
/// A send likes the receives after it, and a receive the sends before it, the nearer the better. Since all sends rank
/// the receives alike, the only stable matching is the one in which each receive in turn takes its favourite.
class WaitingSends {
public:
    /// Sends and receives must come in the order of their times.
    void add(const Endpoint& send) {
        auto& pile = piles_[send.party];
        if (!pile.empty()) {
            tops_.erase(pile.back().first);
        }
        pile.emplace_back(++arrivals_, send);
        tops_.emplace(arrivals_, send.party);
    }

    /// The latest send of another party.
    std::optional<Endpoint> take_for(const Endpoint& receive) {
        auto top = tops_.begin();
        if (top != tops_.end() && top->second == receive.party) {
            ++top;
        }
        if (top == tops_.end()) {
            return std::nullopt;
        }
        auto& pile = piles_[top->second];
        const Endpoint send = pile.back().second;
        pile.pop_back();
        tops_.erase(top);
        if (!pile.empty()) {
            tops_.emplace(pile.back().first, send.party);
        }
        return send;
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for (const auto& [party, pile] : piles_) {
            for (const auto& [arrival, send] : pile) {
                visit(send);
            }
        }
    }

private:
    /// By party, with the number of each send's arrival.
    std::map<std::uint64_t, std::vector<std::pair<std::uint64_t, Endpoint>>> piles_;
    /// The party of each pile's top, latest first.
    std::map<std::uint64_t, std::uint64_t, std::greater<>> tops_;
    std::uint64_t arrivals_ = 0;
};

} // namespace froom::operators::connecting
