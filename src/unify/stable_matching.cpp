#include "unify/stable_matching.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

namespace froom::unify {
namespace {

using Allowed = std::function<bool(std::size_t, std::size_t)>;

std::size_t path_depth(std::string_view path) {
    return path.empty() ? 0 : 1 + static_cast<std::size_t>(std::count(path.begin(), path.end(), '/'));
}

/// The last `depth` components; nothing if there are fewer.
std::optional<std::string_view> path_suffix(std::string_view path, std::size_t depth) {
    if (path_depth(path) < depth) {
        return std::nullopt;
    }
    if (depth == 0) {
        return "";
    }
    std::size_t slash = path.size();
    for (; depth != 0; --depth) {
        slash = path.substr(0, slash).rfind('/');
    }
    return path.substr(slash == std::string_view::npos ? 0 : slash + 1);
}

/// A definition on one of the two sides.
struct Party {
    std::size_t side = 0;
    std::size_t index = 0;
    friend auto operator<=>(const Party&, const Party&) = default;
};

/// Parties among whom only the line and the position still decide.
class Tier {
public:
    using Sides = std::array<const std::vector<Traits>*, 2>;
    using Partners = std::array<std::vector<std::size_t>, 2>;

    /// Unless `files_agree`, one of each pair must have no file.
    Tier(const Sides& sides, const Allowed& allowed, bool files_agree)
        : sides_(sides), allowed_(allowed), files_agree_(files_agree) {}

    void add(Party party) {
        waiting_.insert(party);
        for_each_lane(party, [&](Lines& lines) { lines.emplace(traits(party).line, party.index); });
    }

    /// Follows favourites until two are each other's. No later proposal could part such a pair.
    void match(Partners& partners) {
        std::vector<Party> chain;
        while (!waiting_.empty()) {
            if (chain.empty()) {
                chain.push_back(*waiting_.begin());
            }
            const Party party = chain.back();
            const std::optional<Party> wanted = favourite(party);
            const bool mutual = wanted && chain.size() > 1 && *wanted == chain[chain.size() - 2];
            if (wanted && !mutual) {
                chain.push_back(*wanted);
                continue;
            }
            if (mutual) {
                partners[party.side][party.index] = wanted->index;
                partners[wanted->side][wanted->index] = party.index;
            }
            for (int leaving = mutual ? 2 : 1; leaving != 0; --leaving, chain.pop_back()) {
                remove(chain.back());
            }
        }
    }

private:
    using Lines = std::set<std::pair<std::uint32_t, std::size_t>>;
    using Choice = std::pair<std::uint64_t, std::size_t>; // distance, index
    /// The parties of a side with one signature or with any, and with no file or with any.
    using Lane = std::tuple<std::size_t, std::optional<std::string_view>, bool>;
    static constexpr std::nullopt_t any_signature = std::nullopt;

    [[nodiscard]] const Traits& traits(Party party) const { return (*sides_[party.side])[party.index]; }

    template <class Visit>
    void for_each_lane(Party party, Visit visit) {
        for (const bool any_file : {true, false}) {
            if (any_file || traits(party).file.empty()) {
                visit(lanes_[{party.side, any_signature, any_file}]);
                visit(lanes_[{party.side, traits(party).signature, any_file}]);
            }
        }
    }

    void remove(Party party) {
        waiting_.erase(party);
        for_each_lane(party, [&](Lines& lines) { lines.erase({traits(party).line, party.index}); });
    }

    std::optional<Party> favourite(Party party) {
        const Traits& own = traits(party);
        const std::size_t side = 1 - party.side;
        const bool any_file = files_agree_ || own.file.empty();
        Choice best{~std::uint64_t{0}, unmatched};
        if (own.signature.empty()) {
            look_in(lanes_[{side, any_signature, any_file}], party, best);
        } else {
            look_in(lanes_[{side, own.signature, any_file}], party, best);
            look_in(lanes_[{side, "", any_file}], party, best);
        }
        return best.second == unmatched ? std::nullopt : std::optional(Party{side, best.second});
    }

    void look_in(const Lines& lines, Party party, Choice& best) const {
        const std::uint32_t line = traits(party).line;
        const auto first_allowed = [&](Lines::const_iterator from, Lines::const_iterator to) {
            const auto found = std::find_if(from, to, [&](const auto& entry) {
                return party.side == 0 ? allowed_(party.index, entry.second) : allowed_(entry.second, party.index);
            });
            if (found != to) {
                best = std::min(best, {std::max(line, found->first) - std::min(line, found->first), found->second});
            }
            return found != to;
        };
        auto above = lines.lower_bound({line, 0});
        first_allowed(above, lines.end());
        while (above != lines.begin()) {
            const auto line_below = lines.lower_bound({std::prev(above)->first, 0});
            above = first_allowed(line_below, above) ? lines.begin() : line_below;
        }
    }

    const Sides& sides_;
    const Allowed& allowed_;
    bool files_agree_;
    std::set<Party> waiting_;
    std::map<Lane, Lines> lanes_;
};

/// Matches the free parties that share `depth` path components and, with `same_canonical`, the canonical name.
void match_at(const Tier::Sides& sides, const Allowed& allowed, bool same_canonical, std::size_t depth,
              Tier::Partners& partners) {
    using Key = std::pair<std::string_view, std::string_view>;
    std::vector<std::pair<Key, Party>> free;
    for (const std::size_t side : {0U, 1U}) {
        for (std::size_t index = 0; index < partners[side].size(); ++index) {
            const Traits& traits = (*sides[side])[index];
            const auto suffix = partners[side][index] == unmatched ? path_suffix(traits.file, depth) : std::nullopt;
            if (suffix) {
                free.push_back({{same_canonical ? traits.canonical : "", *suffix}, {side, index}});
            }
        }
    }
    std::sort(free.begin(), free.end());
    for (auto begin = free.begin(), end = begin; begin != free.end(); begin = end) {
        end = std::find_if(begin, free.end(), [&](const auto& entry) { return entry.first != begin->first; });
        if (begin->second.side != end[-1].second.side) {
            Tier tier(sides, allowed, depth != 0);
            std::for_each(begin, end, [&](const auto& entry) { tier.add(entry.second); });
            tier.match(partners);
        }
    }
}

using Inputs = std::vector<std::uint32_t>;

bool disjoint(const Inputs& a, const Inputs& b) {
    const auto& [few, many] = a.size() < b.size() ? std::tie(a, b) : std::tie(b, a);
    for (const std::uint32_t input : few) {
        if (std::binary_search(many.begin(), many.end(), input)) {
            return false;
        }
    }
    return true;
}

/// Some contenders, on one side of a round.
struct Side {
    const std::vector<Contender>& all;
    std::vector<std::size_t> members;

    [[nodiscard]] const Inputs& inputs(std::size_t at) const { return all[members[at]].inputs; }

    /// Drops those that share an input with everyone on the other side, so that no search has to pass them.
    void drop_hopeless(const Side& other) {
        Inputs common = other.members.empty() ? Inputs() : other.inputs(0);
        for (std::size_t at = 1; at < other.members.size(); ++at) {
            const Inputs& next = other.inputs(at);
            std::erase_if(common,
                          [&](std::uint32_t input) { return !std::binary_search(next.begin(), next.end(), input); });
        }
        std::erase_if(members, [&](std::size_t member) { return !disjoint(all[member].inputs, common); });
    }

    [[nodiscard]] std::vector<Traits> traits() const {
        std::vector<Traits> list;
        list.reserve(members.size());
        for (const std::size_t member : members) {
            list.push_back(all[member].traits);
        }
        return list;
    }
};

/// A cluster takes on the file and signature that it lacked, so that it cannot then join a different one.
void enlarge(Contender& cluster, const Contender& member) {
    if (cluster.traits.file.empty()) {
        cluster.traits.file = member.traits.file;
        cluster.traits.line = member.traits.line;
    }
    if (cluster.traits.signature.empty()) {
        cluster.traits.signature = member.traits.signature;
    }
    const auto middle = cluster.inputs.insert(cluster.inputs.end(), member.inputs.begin(), member.inputs.end());
    std::inplace_merge(cluster.inputs.begin(), middle, cluster.inputs.end());
}

} // namespace

std::vector<std::size_t> match_stably(const std::vector<Traits>& proposers, const std::vector<Traits>& others,
                                      const Allowed& allowed) {
    const Tier::Sides sides{&proposers, &others};
    Tier::Partners partners{std::vector(proposers.size(), unmatched), std::vector(others.size(), unmatched)};
    std::array<std::size_t, 2> deepest{};
    for (const std::size_t side : {0U, 1U}) {
        for (const Traits& traits : *sides[side]) {
            deepest[side] = std::max(deepest[side], path_depth(traits.file));
        }
    }
    // Once a tier is done, no free pair is as good, so all pairs of the next one are equally good but for the line.
    constexpr std::size_t deepest_compared = 64;
    const auto any_free = [](const auto& side) { return std::find(side.begin(), side.end(), unmatched) != side.end(); };
    for (const bool same_canonical : {true, false}) {
        for (std::size_t depth = std::min({deepest[0], deepest[1], deepest_compared}) + 1;
             depth-- != 0 && any_free(partners[0]) && any_free(partners[1]);) {
            match_at(sides, allowed, same_canonical, depth, partners);
        }
    }
    return std::move(partners[0]);
}

std::vector<std::size_t> find_representatives(const std::vector<Contender>& contenders) {
    std::vector<Contender> state = contenders;
    std::vector<std::size_t> representatives;
    std::vector<std::size_t> clusters;
    while (representatives.size() < state.size()) {
        const std::size_t first = representatives.size();
        Side leftovers{state, {}};
        for (std::size_t at = first; at < state.size() && state[at].inputs[0] == state[first].inputs[0]; ++at) {
            leftovers.members.push_back(at);
            representatives.push_back(at);
        }
        Side unified{state, clusters};
        unified.drop_hopeless(leftovers);
        leftovers.drop_hopeless(unified);
        const auto partners = match_stably(leftovers.traits(), unified.traits(), [&](std::size_t a, std::size_t b) {
            return disjoint(leftovers.inputs(a), unified.inputs(b));
        });
        for (std::size_t at = 0; at < partners.size(); ++at) {
            if (partners[at] != unmatched) {
                representatives[leftovers.members[at]] = unified.members[partners[at]];
                enlarge(state[unified.members[partners[at]]], state[leftovers.members[at]]);
            }
        }
        for (std::size_t at = first; at < representatives.size(); ++at) {
            if (representatives[at] == at) {
                clusters.push_back(at);
            }
        }
    }
    return representatives;
}

} // namespace froom::unify
