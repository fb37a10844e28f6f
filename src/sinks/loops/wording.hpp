#pragma once

// The words for a loop model, which its text, its JSON and a skeleton's comments share.

#include "analysis/loops/loops.hpp"
#include "analysis/loops/peers.hpp"

namespace froom::sinks::loops {

using namespace analysis::loops;
using Ranks = std::vector<std::uint32_t>;

/// "0-3,8-20:4", each plus `shift`.
std::string numbers_text(const Numbers& numbers, std::uint64_t shift = 0);
/// "every 5th, from no. 5", or "in no. 3,17,40".
std::string when_text(const Numbers& when, std::uint64_t iterations);

Ranks ranks_of(const Node& node);
/// The ranks by what `of(use)` gives, in the order of their first ranks.
template <class Of>
auto ranks_by(const Node& node, Of of) {
    using Value = std::decay_t<decltype(of(node.uses[0]))>;
    std::map<Value, std::size_t> known;
    std::vector<std::pair<Value, Ranks>> groups;
    for (const Use& use : node.uses) {
        const auto [found, is_new] = known.try_emplace(of(use), groups.size());
        if (is_new) {
            groups.emplace_back(found->first, Ranks());
        }
        groups[found->second].second.push_back(use.rank);
    }
    return groups;
}

/// Consecutive nodes that are shown as one: a single node, or a summary of several.
struct Piece {
    std::span<const Node> nodes;
    bool is_summary = false;
    /// How many nodes its body may show.
    std::size_t room = 0;
};

class Wording {
public:
    /// All must outlive this.
    Wording(const Model& described, const Vocabulary& names, const Definitions& definitions);

    /// All nodes if there is room for them, and else the loops that take the most time, between summaries.
    [[nodiscard]] std::vector<Piece> pieces(std::span<const Node> nodes, std::size_t room) const;
    /// The calls within some nodes by name, the most frequent first.
    [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint64_t>> calls_by_name(std::span<const Node> nodes) const;

    /// "0-3,8" or, where that is shorter on a grid, "x=0 y=1-6; x=7 y=1-6".
    [[nodiscard]] std::string ranks_text(const Ranks& ranks) const;
    /// "rank 3", or "812 ranks" where a list would be long.
    [[nodiscard]] std::string some_ranks(const Ranks& ranks) const;
    /// "only rank 3"; empty if they are all that are present.
    [[nodiscard]] std::string guard(const Ranks& ranks, const Ranks& present) const {
        return ranks.size() == present.size() ? "" : "only " + some_ranks(ranks);
    }
    /// "x-1", "x+1 y-1", "rank+2", "self", "7" or "unknown".
    [[nodiscard]] std::string peer_text(std::int64_t peer, Naming naming) const;
    [[nodiscard]] std::string comm_name(std::uint32_t comm) const;
    /// "to x-1, x+1", with the root and any communicator but MPI_COMM_WORLD.
    [[nodiscard]] std::string peers_text(const Peers& peers) const;
    /// "32 kB", or "8 B to 32 kB"; empty for calls without a size.
    [[nodiscard]] static std::string size_text(const Statistics& statistics);
    [[nodiscard]] double seconds(Ticks ticks) const {
        return static_cast<double>(ticks) / static_cast<double>(definitions_.clock.rate);
    }
    [[nodiscard]] double share(Ticks ticks) const {
        return model.time == 0 ? 0 : static_cast<double>(ticks) / static_cast<double>(model.time);
    }

    const Model& model;
    const Vocabulary& vocabulary;
    PeerNamer namer;

private:
    [[nodiscard]] std::string boxes_text(const Ranks& ranks) const;
    [[nodiscard]] std::string table_text(const Peers& peers, std::int64_t NamedTarget::*side) const;
    [[nodiscard]] std::string list_text(const Peers& peers, std::int64_t NamedTarget::*side) const;

    const Definitions& definitions_;
};

/// A name from the trace on one line of a terminal.
std::string printable(std::string_view name);

} // namespace froom::sinks::loops
