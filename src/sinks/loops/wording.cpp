#include "sinks/loops/wording.hpp"

#include "model/listing.hpp"
#include "model/text.hpp"

#include <fmt/format.h>

#include <set>

namespace froom::sinks::loops {
namespace {

constexpr std::size_t longest_list = 40;
constexpr std::size_t most_peers_listed = 8;

Numbers numbers_of(const Ranks& ranks) {
    Numbers numbers;
    std::for_each(ranks.begin(), ranks.end(), [&](std::uint32_t rank) { numbers.add(rank); });
    return numbers;
}

std::string ordinal(std::uint64_t number) {
    constexpr std::array endings{"th", "st", "nd", "rd"};
    return fmt::format("{}{}", number, number % 10 < 4 && number % 100 / 10 != 1 ? endings.at(number % 10) : "th");
}

} // namespace

std::string numbers_text(const Numbers& numbers, std::uint64_t shift) {
    std::vector<std::string> parts;
    for (const Numbers::Run& run : numbers.runs) {
        parts.push_back(std::to_string(run.first + shift));
        if (run.count > 1) {
            parts.back() += (run.count == 2 && run.step != 1 ? "," : "-") + std::to_string(run.last() + shift);
            parts.back() += run.count > 2 && run.step != 1 ? ":" + std::to_string(run.step) : "";
        }
    }
    return fmt::format("{}", fmt::join(parts, ","));
}

std::string when_text(const Numbers& when, std::uint64_t iterations) {
    const Numbers::Run& run = when.runs.front();
    if (when.runs.size() == 1 && run.count > 1 && run.last() + run.step >= iterations) {
        return fmt::format("every {}, from no. {}", ordinal(run.step), run.first + 1);
    }
    const std::string list = numbers_text(when, 1);
    return list.size() <= longest_list ? "in no. " + list
                                       : fmt::format("in {}, from no. {}", grouped(when.size()), run.first + 1);
}

Ranks ranks_of(const Node& node) {
    Ranks ranks;
    for (const Use& use : node.uses) {
        ranks.push_back(use.rank);
    }
    return ranks;
}

std::string printable(std::string_view name) {
    std::string text = valid_utf8(name);
    std::replace_if(
        text.begin(), text.end(), [](char one) { return (one >= 0 && one < ' ') || one == '\x7f'; }, '?');
    return text;
}

Wording::Wording(const Model& described, const Vocabulary& names, const Definitions& definitions)
    : model(described), vocabulary(names), namer(model.nodes, model.ranks), definitions_(definitions) {}

std::vector<Piece> Wording::pieces(std::span<const Node> nodes, std::size_t room) const {
    constexpr std::size_t most_loops = 8;
    constexpr std::size_t shortest_summary = 4;
    std::vector<const Node*> loops;
    for (const Node& node : nodes) {
        if (node.kind != Node::Kind::calls && share(node.statistics.time) >= 0.02) {
            loops.push_back(&node);
        }
    }
    std::stable_sort(loops.begin(), loops.end(),
                     [](const Node* a, const Node* b) { return a->statistics.time > b->statistics.time; });
    loops.resize(std::min(loops.size(), most_loops));
    std::sort(loops.begin(), loops.end());

    std::vector<Piece> all;
    const bool fits = size_of(nodes) <= room;
    const auto add_plain = [&](std::span<const Node> stretch) {
        if (!fits && size_of(stretch) >= shortest_summary) {
            all.push_back({stretch, true});
            return;
        }
        for (const Node& node : stretch) {
            all.push_back({{&node, 1}, false, room});
        }
    };
    const Node* next = nodes.data();
    for (const Node* loop : loops) {
        add_plain({std::exchange(next, loop + 1), loop});
        all.push_back({{loop, 1}, false, fits ? room : room / loops.size()});
    }
    add_plain({next, nodes.data() + nodes.size()});
    return all;
}

std::vector<std::pair<std::uint32_t, std::uint64_t>> Wording::calls_by_name(std::span<const Node> nodes) const {
    std::map<std::uint32_t, std::uint64_t> counts;
    for_each_node(nodes, [&](const Node& node) {
        if (node.kind == Node::Kind::calls) {
            counts[node.name] += node.statistics.calls;
        }
    });
    std::vector<std::pair<std::uint32_t, std::uint64_t>> sorted(counts.begin(), counts.end());
    std::sort(sorted.begin(), sorted.end(), [&](const auto& a, const auto& b) {
        return std::tie(b.second, vocabulary.names[a.first].text) < std::tie(a.second, vocabulary.names[b.first].text);
    });
    return sorted;
}

/// Empty unless the ranks are whole faces, edges, corners or the inside of the grid.
std::string Wording::boxes_text(const Ranks& ranks) const {
    const Grid& grid = *namer.grid;
    using Box = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
    std::set<Box> boxes;
    std::size_t volume = 0;
    for (const std::uint32_t rank : ranks) {
        if (!grid.has(rank)) {
            return "";
        }
        Box box;
        std::size_t points = 1;
        for (const std::uint32_t at : grid.coordinates(rank)) {
            const std::uint32_t last = grid.sides[box.size()].length - 1;
            box.push_back(at == 0 || at == last ? std::pair(at, at) : std::pair(1U, last - 1));
            points *= box.back().second - box.back().first + 1;
        }
        volume += boxes.insert(box).second ? points : 0;
    }
    std::string text;
    for (const Box& box : volume == ranks.size() ? boxes : std::set<Box>()) {
        for (std::size_t side = 0; side < box.size(); ++side) {
            const auto [first, last] = box[side];
            text += fmt::format("{}{}={}", side != 0 ? " " : (text.empty() ? "" : "; "), Grid::axis_name(side), first);
            text += first == last ? "" : fmt::format("-{}", last);
        }
    }
    return text;
}

std::string Wording::ranks_text(const Ranks& ranks) const {
    const std::string list = numbers_text(numbers_of(ranks));
    const std::string boxes = namer.grid && list.size() > longest_list ? boxes_text(ranks) : "";
    return !boxes.empty() && boxes.size() < list.size() ? boxes : list;
}

std::string Wording::some_ranks(const Ranks& ranks) const {
    const std::string list = ranks_text(ranks);
    return list.size() > longest_list ? counted(ranks.size(), "rank") : (ranks.size() == 1 ? "rank " : "ranks ") + list;
}

std::string Wording::peer_text(std::int64_t peer, Naming naming) const {
    if (peer == NamedTarget::unknown) {
        return "unknown";
    }
    if (naming != Naming::direction) {
        return naming == Naming::rank ? std::to_string(peer) : (peer == 0 ? "self" : fmt::format("rank{:+}", peer));
    }
    std::string text;
    std::size_t side = 0;
    for (const std::int64_t step : namer.grid->steps(peer)) {
        text += step == 0 ? "" : fmt::format("{}{}{:+}", text.empty() ? "" : " ", Grid::axis_name(side), step);
        ++side;
    }
    return text.empty() ? "self" : text;
}

std::string Wording::comm_name(std::uint32_t comm) const {
    const Comm* known = definitions_.comms.find(Ref<Comm>(comm));
    const std::string_view name = known != nullptr ? definitions_.strings[known->name] : "";
    return name.empty() ? fmt::format("communicator {}", comm) : printable(name);
}

/// Empty unless a few ranks each have one peer, and no rule gives it.
std::string Wording::table_text(const Peers& peers, std::int64_t NamedTarget::*side) const {
    if (peers.cases.size() != model.ranks.size() || peers.cases.size() == 1 || peers.cases.size() > most_peers_listed) {
        return "";
    }
    std::vector<std::string> table;
    for (const Case& one : peers.cases) {
        if (one.targets.size() != 1 || one.targets[0].*side == NamedTarget::nobody) {
            return "";
        }
        table.push_back(peer_text(one.targets[0].*side, peers.naming));
    }
    return fmt::format("{}", fmt::join(table, " / "));
}

std::string Wording::list_text(const Peers& peers, std::int64_t NamedTarget::*side) const {
    std::set<std::int64_t> distinct;
    std::vector<std::string> names;
    for (const Case& one : peers.cases) {
        for (const NamedTarget& target : one.targets) {
            if (target.*side != NamedTarget::nobody && distinct.insert(target.*side).second) {
                names.push_back(peer_text(target.*side, peers.naming));
            }
        }
    }
    if (std::string table = table_text(peers, side); !table.empty()) {
        return table;
    }
    if (peers.naming == Naming::rank && !names.empty() && !distinct.contains(NamedTarget::unknown)) {
        return some_ranks({distinct.begin(), distinct.end()});
    }
    if (peers.naming == Naming::direction && names.size() > most_peers_listed) {
        return fmt::format("{} directions", names.size());
    }
    return listing(names, most_peers_listed);
}

std::string Wording::peers_text(const Peers& peers) const {
    std::set<std::uint32_t> comms;
    std::set<std::uint32_t> roots;
    std::set<std::vector<std::array<std::int64_t, 3>>> ways;
    for (const Case& one : peers.cases) {
        std::vector<std::array<std::int64_t, 3>> way;
        for (const NamedTarget& target : one.targets) {
            comms.insert(target.comm);
            roots.insert(target.root);
            way.push_back({target.to, target.from, target.root});
        }
        way.erase(std::unique(way.begin(), way.end()), way.end());
        ways.insert(way);
    }
    comms.erase(undefined32);
    roots.erase(Target::nobody);

    std::vector<std::string> parts;
    const auto add = [&](std::string_view lead, const std::string& rest) {
        parts.insert(parts.end(), rest.empty() ? 0 : 1, std::string(lead) + rest);
    };
    add("to ", list_text(peers, &NamedTarget::to));
    add("from ", list_text(peers, &NamedTarget::from));
    add("root ", roots.size() > most_peers_listed ? "in turn" : numbers_text(numbers_of({roots.begin(), roots.end()})));
    if (ways.size() > 1) {
        parts.emplace_back("by rank");
    }
    if (comms.size() > 1) {
        add("on ", counted(comms.size(), "communicator"));
    } else if (!comms.empty() && !comm_name(*comms.begin()).ends_with("MPI_COMM_WORLD")) {
        add("on ", comm_name(*comms.begin()));
    }
    return fmt::format("{}", fmt::join(parts, "; "));
}

std::string Wording::size_text(const Statistics& statistics) {
    if (statistics.most_bytes == 0) {
        return "";
    }
    const std::string fewest = format_bytes(statistics.fewest_bytes);
    const std::string most = format_bytes(statistics.most_bytes);
    return fewest == most ? most : fewest + " to " + most;
}

} // namespace froom::sinks::loops
