#include "model/text.hpp"
#include "model/listing.hpp"
#include "model/time_text.hpp"
#include "sinks/loops/loops.hpp"
#include "sinks/loops/wording.hpp"

#include <fmt/format.h>

namespace froom::sinks::loops {
namespace {

constexpr std::size_t lines_of_a_model = 200;
constexpr std::size_t most_matches_shown = 20;

class TextWriter {
public:
    explicit TextWriter(const Wording& wording) : wording_(wording) {}

    std::string write() {
        const Model& model = wording_.model;
        text_ = model.thread == 0 ? "" : fmt::format("thread {} of ", model.thread);
        text_ += wording_.some_ranks(model.ranks);
        text_ += wording_.namer.grid ? fmt::format(" ({})\n", wording_.namer.grid->name()) : "\n";
        add(model.nodes, model.ranks, lines_of_a_model, 0, 0);
        return text_;
    }

private:
    void add(std::span<const Node> nodes, const Ranks& present, std::size_t room, std::size_t depth,
             std::uint64_t iterations) {
        for (const Piece& piece : wording_.pieces(nodes, room)) {
            const Node& node = piece.nodes.front();
            if (piece.is_summary) {
                add_summary(piece.nodes, depth);
            } else if (node.kind == Node::Kind::calls) {
                add_calls(node, present, depth);
            } else {
                const Ranks ranks = ranks_of(node);
                const auto [fewest, most] = std::minmax_element(
                    node.uses.begin(), node.uses.end(), [](const Use& a, const Use& b) { return a.count < b.count; });
                const bool differs = ranks_by(node, std::mem_fn(&Use::when)).size() > 1;
                const std::string head = node.kind == Node::Kind::loop
                                             ? "repeat " + range(fewest->count, most->count)
                                             : when_text(node.uses[0].when, iterations) + (differs ? ", by rank" : "");
                add_line(depth, head, {wording_.guard(ranks, present), times(node)});
                add(node.body, ranks, piece.room, depth + 1, most->count);
            }
        }
    }

    void add_calls(const Node& node, const Ranks& present, std::size_t depth) {
        const Peers peers = wording_.namer.name(node, present);
        const auto [fewest, most] = std::minmax_element(peers.cases.begin(), peers.cases.end(),
                                                        [](const Case& a, const Case& b) { return a.count < b.count; });
        std::string name = printable(wording_.vocabulary.names[node.name].brief());
        name += most->count > 1 && peers.edge != Edge::leaves_out_call ? " x " + range(fewest->count, most->count) : "";
        const std::string whom = wording_.peers_text(peers);
        const Statistics& statistics = node.statistics;
        const double polls = static_cast<double>(statistics.calls) / static_cast<double>(statistics.count);
        add_line(depth, whom.empty() ? name : fmt::format("{:<10} {}", name, whom),
                 {wording_.guard(peers.edge == Edge::never ? ranks_of(node) : peers.cases[0].ranks, present),
                  Wording::size_text(statistics), polls > 1 ? fmt::format("polled {:.1f} times", polls) : ""});
    }

    void add_summary(std::span<const Node> nodes, std::size_t depth) {
        std::vector<std::string> names;
        std::uint64_t calls = 0;
        for (const auto& [name, count] : wording_.calls_by_name(nodes)) {
            names.push_back(printable(wording_.vocabulary.names[name].brief()));
            calls += count;
        }
        add_line(depth, fmt::format("... {} in {}", counted(calls, "call"), counted(size_of(nodes), "line")),
                 {listing(names)});
    }

    static std::string range(std::uint64_t fewest, std::uint64_t most) {
        return fewest == most ? std::to_string(most) : fmt::format("{}-{}", fewest, most);
    }

    [[nodiscard]] std::string times(const Node& node) const {
        const Statistics& statistics = node.statistics;
        const Model& model = wording_.model;
        std::string text =
            fmt::format("{:.1f}% of the time, {} each", 100 * wording_.share(statistics.time),
                        format_duration(wording_.seconds(statistics.time) / static_cast<double>(statistics.count)));
        if (statistics.slowest_iteration != 0) {
            text += fmt::format("; slowest: no. {}, {}", statistics.slowest_iteration,
                                format_duration(wording_.seconds(statistics.slowest)));
        }
        return text + (model.main_loop && &node == &model.nodes[*model.main_loop] ? "; the main loop" : "");
    }

    void add_line(std::size_t depth, const std::string& head, std::vector<std::string> notes) {
        std::erase(notes, "");
        const std::string line = std::string(2 * depth, ' ') + head;
        text_ += notes.empty() ? line + '\n' : fmt::format("{:<46}  {}\n", line, fmt::join(notes, "; "));
    }

    const Wording& wording_;
    std::string text_;
};

std::string matches_text(const Listing& listing, const std::map<std::uint32_t, std::string>& runs) {
    const Matches& matches = *listing.matches;
    std::uint64_t total = 0;
    for (const auto& [rank, count] : matches.counts) {
        total += count;
    }
    std::string text = fmt::format("'{}' occurs {} on {}\n", printable(listing.sought), counted(total, "time"),
                                   counted(matches.counts.size(), "rank"));
    const auto duration = [&](Ticks ticks) {
        return static_cast<double>(ticks) / static_cast<double>(listing.definitions.clock.rate);
    };
    for (const Match& match : std::span(matches.first).first(std::min(matches.first.size(), most_matches_shown))) {
        text += fmt::format("  {}rank {}{}, call {}: at {:.6f} s, for {}{}\n",
                            runs.size() > 1 ? runs.at(match.actor.run) + ", " : "", match.actor.rank,
                            match.actor.thread == 0 ? "" : fmt::format(", thread {}", match.actor.thread), match.call,
                            duration(match.start - listing.origin), format_duration(duration(match.end - match.start)),
                            match.differences == 0 ? "" : ", with " + counted(match.differences, "difference"));
    }
    if (total > most_matches_shown) {
        text += fmt::format("  and {} more; --json lists up to {}\n", grouped(total - most_matches_shown),
                            grouped(Matches::most_listed));
    }
    return text;
}

} // namespace

std::string text_of(const Listing& listing) {
    const Loops& loops = listing.loops;
    if (loops.models.empty()) {
        return "The trace has no calls of MPI or of a library of collectives. --regions GLOB takes others.\n";
    }
    std::map<std::uint32_t, std::string> runs;
    for (const Model& model : loops.models) {
        runs[model.run] = printable(model.run_name);
    }
    std::vector<std::string> sections;
    if (listing.matches) {
        sections.push_back(matches_text(listing, runs));
    } else {
        for (const Model& model : loops.models) {
            const Wording wording(model, loops.vocabulary, listing.definitions);
            sections.push_back((runs.size() > 1 ? runs[model.run] + ": " : "") + TextWriter(wording).write());
        }
    }
    if (!listing.patterns.empty()) {
        sections.emplace_back("most frequent patterns, on all ranks together\n");
    }
    for (const auto& [names, count] : listing.patterns) {
        sections.back() += fmt::format("{:>13} ", grouped(count));
        for (const std::uint32_t name : names) {
            sections.back() += ' ' + printable(loops.vocabulary.names[name].brief());
        }
        sections.back() += '\n';
    }
    return fmt::format("{}", fmt::join(sections, "\n"));
}

} // namespace froom::sinks::loops
