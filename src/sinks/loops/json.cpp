#include "model/json.hpp"
#include "sinks/loops/loops.hpp"
#include "sinks/loops/wording.hpp"

#include <set>

namespace froom::sinks::loops {
namespace {

constexpr int loops_version = 1;
constexpr std::size_t nodes_of_a_model = 10'000;

class JsonWriter {
public:
    explicit JsonWriter(const Wording& wording) : wording_(wording) {}

    Json write() {
        const Model& model = wording_.model;
        Json body = body_of(model.nodes, model.ranks, nodes_of_a_model);
        Json names = Json::object();
        for (const std::uint32_t comm : comms_) {
            names[std::to_string(comm)] = wording_.comm_name(comm);
        }
        return {{"run", model.run},         {"name", model.run_name},
                {"thread", model.thread},   {"ranks", wording_.ranks_text(model.ranks)},
                {"topology", topology()},   {"communicators", names},
                {"complete", is_complete_}, {"body", std::move(body)}};
    }

private:
    [[nodiscard]] Json topology() const {
        const auto& grid = wording_.namer.grid;
        if (!grid) {
            return nullptr;
        }
        Json sides = Json::array();
        for (const Grid::Side& side : grid->sides) {
            sides.push_back(
                {{"axis", Grid::axis_name(sides.size())}, {"length", side.length}, {"periodic", side.periodic}});
        }
        Numbers ranks;
        for (const std::uint32_t rank : grid->ranks) {
            if (!ranks.runs.empty() && rank < ranks.runs.back().last()) {
                ranks.runs.push_back({rank});
            } else {
                ranks.add(rank);
            }
        }
        return {{"name", grid->name()}, {"sides", sides}, {"ranks", numbers_text(ranks)}};
    }

    Json body_of(std::span<const Node> nodes, const Ranks& present, std::size_t room) {
        Json body = Json::array();
        for (const Piece& piece : wording_.pieces(nodes, room)) {
            const Node& node = piece.nodes.front();
            if (piece.is_summary) {
                Json& counts = body.emplace_back()["summary"];
                for (const auto& [name, count] : wording_.calls_by_name(piece.nodes)) {
                    counts[wording_.vocabulary.names[name].text] = count;
                }
                is_complete_ = false;
            } else if (node.kind == Node::Kind::calls) {
                body.push_back(calls(node, present));
            } else {
                Json& block = body.emplace_back(node.kind == Node::Kind::loop ? loop(node) : branch(node));
                block["body"] = body_of(node.body, ranks_of(node), piece.room);
            }
        }
        return body;
    }

    /// The most common value under `key`, and each with its ranks under "cases".
    template <class Of>
    [[nodiscard]] Json by_rank(const Node& node, const char* key, Of of) const {
        const auto groups = ranks_by(node, of);
        const auto common = std::max_element(groups.begin(), groups.end(), [](const auto& a, const auto& b) {
            return a.second.size() < b.second.size();
        });
        Json object{{key, common->first}, {"ranks", wording_.ranks_text(ranks_of(node))}};
        for (std::size_t at = 0; groups.size() > 1 && at < groups.size(); ++at) {
            object["cases"].push_back({{"ranks", wording_.ranks_text(groups[at].second)}, {"value", groups[at].first}});
        }
        object["share"] = wording_.share(node.statistics.time);
        object["mean_seconds"] = wording_.seconds(node.statistics.time) / static_cast<double>(node.statistics.count);
        return object;
    }

    [[nodiscard]] Json loop(const Node& node) const {
        Json object = by_rank(node, "repeat", std::mem_fn(&Use::count));
        if (node.statistics.slowest_iteration != 0) {
            const Model& model = wording_.model;
            object["slowest"] = {{"iteration", node.statistics.slowest_iteration},
                                 {"seconds", wording_.seconds(node.statistics.slowest)}};
            object["main"] = model.main_loop && &node == &model.nodes[*model.main_loop];
        }
        return object;
    }

    [[nodiscard]] Json branch(const Node& node) const {
        return by_rank(node, "iterations", [](const Use& use) { return numbers_text(use.when, 1); });
    }

    Json calls(const Node& node, const Ranks& present) {
        const Peers peers = wording_.namer.name(node, present);
        const Statistics& statistics = node.statistics;
        Json object{{"call", wording_.vocabulary.names[node.name].text}};
        for (const Case& one : peers.cases) {
            object["cases"].push_back({{"ranks", wording_.ranks_text(one.ranks)},
                                       {"count", one.count},
                                       {"targets", targets(one, peers.naming)}});
        }
        if (peers.edge != Edge::never) {
            object["edge"] = peers.edge == Edge::leaves_out_call ? "no call" : "no peer";
        }
        object["calls"] = statistics.calls;
        object["mean_seconds"] = wording_.seconds(statistics.time) / static_cast<double>(statistics.count);
        if (statistics.sized != 0) {
            object["bytes"] = {{"min", statistics.fewest_bytes},
                               {"mean", static_cast<double>(statistics.bytes) / static_cast<double>(statistics.sized)},
                               {"max", statistics.most_bytes}};
        }
        return object;
    }

    Json targets(const Case& one, Naming naming) {
        const bool is_constant =
            std::adjacent_find(one.targets.begin(), one.targets.end(), std::not_equal_to()) == one.targets.end();
        Json list = Json::array();
        for (const NamedTarget& target : std::span(one.targets).first(is_constant ? 1 : one.targets.size())) {
            Json& object = list.emplace_back(Json::object());
            for (const auto& [key, peer] : {std::pair("to", target.to), std::pair("from", target.from)}) {
                if (peer != NamedTarget::nobody) {
                    object[key] =
                        naming == Naming::rank && peer >= 0 ? Json(peer) : Json(wording_.peer_text(peer, naming));
                }
            }
            if (target.root != Target::nobody) {
                object["root"] = target.root;
            }
            if (target.comm != undefined32) {
                object["communicator"] = *comms_.insert(target.comm).first;
            }
        }
        return list;
    }

    const Wording& wording_;
    std::set<std::uint32_t> comms_;
    bool is_complete_ = true;
};

Json matches_json(const Listing& listing) {
    const auto seconds = [&](Ticks time) {
        return static_cast<double>(time - listing.origin) / static_cast<double>(listing.definitions.clock.rate);
    };
    Json counts = Json::array();
    std::uint64_t total = 0;
    for (const auto& [rank, count] : listing.matches->counts) {
        counts.push_back({{"run", rank.first}, {"rank", rank.second}, {"count", count}});
        total += count;
    }
    Json matches = Json::array();
    for (const Match& match : listing.matches->first) {
        matches.push_back({{"run", match.actor.run},
                           {"rank", match.actor.rank},
                           {"thread", match.actor.thread},
                           {"call", match.call},
                           {"start", seconds(match.start)},
                           {"end", seconds(match.end)},
                           {"differences", match.differences}});
    }
    return {
        {"pattern", listing.sought}, {"count", total}, {"by_rank", std::move(counts)}, {"matches", std::move(matches)}};
}

} // namespace

std::string json_of(const Listing& listing) {
    const Loops& loops = listing.loops;
    Json document{{"format", "froom-mpi loops"},
                  {"version", loops_version},
                  {"models", Json::array()},
                  {"patterns", Json::array()}};
    for (const Model& model : loops.models) {
        const Wording wording(model, loops.vocabulary, listing.definitions);
        document["models"].push_back(JsonWriter(wording).write());
    }
    for (const auto& [names, count] : listing.patterns) {
        Json calls;
        for (const std::uint32_t name : names) {
            calls.push_back(loops.vocabulary.names[name].text);
        }
        document["patterns"].push_back({{"calls", calls}, {"count", count}});
    }
    if (listing.matches) {
        document["find"] = matches_json(listing);
    }
    return json_document(document);
}

} // namespace froom::sinks::loops
