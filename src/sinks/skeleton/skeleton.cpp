#include "sinks/skeleton/skeleton.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "sinks/loops/wording.hpp"
#include "sinks/skeleton/recording.hpp"
#include "sinks/skeleton/template.hpp"

#include <fmt/format.h>

namespace froom::sinks {
namespace skeleton {
namespace {

using namespace analysis::loops;
using namespace analysis::replay;
using loops::Wording;

/// Compilers take minutes for a function with more.
constexpr std::size_t most_sites = 20'000;
constexpr double least_share_to_shorten = 0.01;
constexpr std::uint64_t most_buffered = std::uint64_t{1} << 30U;

/// Nothing in it can end a comment, continue a line or be a trigraph.
std::string comment_text(std::string text) {
    std::replace_if(
        text.begin(), text.end(),
        [](char one) { return one < ' ' || one > '~' || one == '*' || one == '\\' || one == '?'; }, '_');
    return text;
}

/// As an initializer, which must not be empty.
template <class Items>
std::string c_list(const Items& items) {
    std::string text;
    std::size_t line = 0;
    for (const auto& item : items) {
        if (text.empty() || text.size() - line > 100) {
            line = text.size();
            text += "\n    ";
        }
        fmt::format_to(std::back_inserter(text), "{},", item);
    }
    return text.empty() ? "0" : text + '\n';
}

/// One from each `shorten` iterations. Their places vary, so that what happens every nth step gets its share, and the
/// first, which often warms up, is not among them.
std::vector<std::uint64_t> iterations_kept(std::uint64_t count, std::uint64_t shorten) {
    std::vector<std::uint64_t> kept;
    for (std::uint64_t first = 0; first < count; first += shorten) {
        const std::uint64_t choice = std::min(shorten, count - first);
        kept.push_back(first + (kept.size() + choice / 2) % choice);
    }
    return kept;
}

class SkeletonWriter {
public:
    SkeletonWriter(Context context, const Definitions& definitions, Script& script)
        : context_(context), definitions_(definitions), script_(script), model_(*script.model),
          wording_(model_, script.vocabulary, definitions), rehearsed_(rehearse(context.world, script)) {}

    std::string write(std::uint64_t shorten, const std::string& path) {
        if (size_of(model_.nodes) > most_sites) {
            refuse(fmt::format(
                "the run's calls have too little regularity: they take more than {} lines. Cut the trace first.",
                grouped(most_sites)));
        }
        const std::string shortening = shorten > 1 ? shorten_loops(shorten) : "";
        number_sites(model_.nodes, model_.ranks.size());
        number_communicators();
        record_players(context_.world, script_, rehearsed_, definitions_.clock.rate, recording_);
        add_code(model_.nodes, model_.ranks, 1, 0);
        line(1, fmt::format("begin_loop({}); /* only computes, after the last call */", recording_.last_site));
        io::write_file(path, filled());
        return "a skeleton for " + counted(model_.ranks.size(), "rank") + shortening;
    }

private:
    std::string shorten_loops(std::uint64_t shorten) {
        std::vector<std::string> counts;
        bool has_loops = false;
        for (std::size_t at = 0; at < model_.nodes.size(); ++at) {
            const Node& node = model_.nodes[at];
            if (node.kind != Node::Kind::loop ||
                (at != model_.main_loop && wording_.share(node.statistics.time) < least_share_to_shorten)) {
                continue;
            }
            has_loops = true;
            const std::uint64_t count =
                std::max_element(node.uses.begin(), node.uses.end(), [](const Use& a, const Use& b) {
                    return a.count < b.count;
                })->count;
            if (rehearsed_.entangled.contains(at)) {
                context_.findings.note(Severity::warning, model_.run_name,
                                       fmt::format("a loop of {} with {:.1f}% of the time is not shortened: its "
                                                   "messages or requests reach from one iteration into another.",
                                                   counted(count, "iteration"),
                                                   100 * wording_.share(node.statistics.time)));
                continue;
            }
            Site& site = recording_.sites[&node];
            site.shortened = counts.size();
            site.kept = iterations_kept(count, shorten);
            counts.push_back(fmt::format("{} of {}", grouped(site.kept.size()), grouped(count)));
        }
        if (counts.empty()) {
            refuse(has_loops ? "its loops cannot be shortened, since messages or requests reach from one iteration "
                               "into another. Leave out --shorten."
                             : "the run has no loop to shorten. Leave out --shorten.");
        }
        recording_.loop_times.resize(counts.size());
        return fmt::format(", with {} iterations", fmt::join(counts, ", "));
    }

    void number_sites(const Nodes& nodes, std::size_t present) {
        for (const Node& node : nodes) {
            Site& site = recording_.sites[&node];
            site.number = recording_.last_site++;
            if (node.kind == Node::Kind::loop && node.uses.size() == present &&
                loops::ranks_by(node, std::mem_fn(&Use::count)).size() == 1) {
                site.count = site.shortened ? site.kept.size() : node.uses[0].count;
            }
            number_sites(node.body, node.uses.size());
        }
    }

    /// Communicators without a common member are made in one round.
    void number_communicators() {
        const std::size_t players = model_.ranks.size();
        std::vector<std::size_t> next_round(players);
        bool has_world = false;
        for (const Script::Communicator& comm : script_.comms) {
            const bool is_world = !has_world && comm.size() == players &&
                                  std::is_sorted(comm.players.begin(), comm.players.end()) &&
                                  wording_.comm_name(comm.id.id).ends_with("MPI_COMM_WORLD");
            has_world = has_world || is_world;
            recording_.comms.push_back(is_world ? 0 : (comm.players.empty() ? 1 : comms_++));
            if (recording_.comms.back() < 2) {
                continue;
            }
            std::size_t round = 0;
            for (const std::uint32_t player : comm.players) {
                round = std::max(round, next_round[player]);
            }
            splits_.resize(std::max(splits_.size(), 2 * players * (round + 1)));
            for (const std::uint32_t player : comm.players) {
                splits_[2 * (round * players + player)] = recording_.comms.back();
                splits_[2 * (round * players + player) + 1] = comm.rank(player);
                next_round[player] = round + 1;
            }
        }
    }

    void line(std::size_t depth, std::string_view text) { code_ += fmt::format("{:{}}{}\n", "", 4 * depth, text); }

    static std::string comment(std::vector<std::string> notes) {
        std::erase(notes, "");
        return notes.empty() ? "" : " /* " + comment_text(fmt::format("{}", fmt::join(notes, "; "))) + " */";
    }

    void add_code(const Nodes& nodes, const loops::Ranks& present, std::size_t depth, std::uint64_t iterations) {
        for (const Node& node : nodes) {
            const Site& site = recording_.sites.at(&node);
            const loops::Ranks ranks = loops::ranks_of(node);
            const std::string guard = wording_.guard(ranks, present);
            if (node.kind == Node::Kind::calls) {
                add_calls(node, site, present, guard, depth);
                continue;
            }
            if (site.shortened) {
                line(depth, fmt::format("begin_loop({});", site.number));
            }
            const std::string count = site.count ? std::to_string(*site.count) : fmt::format("number({})", site.number);
            line(depth, node.kind == Node::Kind::branch
                            ? fmt::format("if ({}) {{", count) +
                                  comment({loops::when_text(node.uses[0].when, iterations), guard})
                            : fmt::format("for (long long n{0} = {1}; n{0} > 0; --n{0}) {{", depth, count) +
                                  comment({site.shortened ? fmt::format("of {}", node.uses[0].count) : "", guard}));
            add_code(node.body, ranks, depth + 1, node.uses[0].count);
            line(depth, "}");
            if (site.shortened) {
                line(depth, fmt::format("end_loop({});", *site.shortened));
            }
        }
    }

    void add_calls(const Node& node, const Site& site, const loops::Ranks& present, const std::string& guard,
                   std::size_t depth) {
        const std::string head = fmt::format("while (call({}))", site.number);
        const std::string notes = comment(
            {wording_.peers_text(wording_.namer.name(node, present)), Wording::size_text(node.statistics), guard});
        if (site.forms.size() > 1) {
            line(depth, head + " switch (a.form) {" + notes);
            for (std::size_t form = 0; form < site.forms.size(); ++form) {
                line(depth + 1, fmt::format("case {}: {} break;", form + 1, site.forms[form]));
            }
            line(depth, "}");
        } else if (site.forms.empty() || site.forms[0].empty()) {
            line(depth,
                 head + " {}" +
                     comment({"in place of " + std::string(script_.vocabulary.names[node.name].brief()), guard}));
        } else if (notes.empty()) {
            line(depth, head + ' ' + site.forms[0]);
        } else {
            line(depth, head + notes);
            line(depth + 1, site.forms[0]);
        }
    }

    [[nodiscard]] std::string filled() const {
        std::vector<std::string> scales;
        for (const auto& [all, kept] : recording_.loop_times) {
            scales.push_back(
                fmt::format("{:.6f}", kept == 0 ? 1 : static_cast<double>(all) / static_cast<double>(kept)));
        }
        scales.resize(std::max<std::size_t>(scales.size(), 1), "1");
        std::string starts;
        for (auto start = recording_.starts.begin(); start != recording_.starts.end();) {
            std::vector<std::string> pairs;
            for (; pairs.size() <= recording_.last_site; start += 2) {
                pairs.push_back(fmt::format("{{{},{}}}", start[0], start[1]));
            }
            starts += '{' + c_list(pairs) + "}, ";
        }
        const std::map<std::string_view, std::string> values{
            {"run", '"' + comment_text(model_.run_name) + '"'},
            {"ranks", std::to_string(model_.ranks.size())},
            {"sites", std::to_string(recording_.last_site + 1)},
            {"comms", std::to_string(comms_)},
            {"slots", std::to_string(recording_.slots)},
            {"depth", std::to_string(recording_.depth)},
            {"loops", std::to_string(scales.size())},
            {"most_sent", std::to_string(recording_.most_sent)},
            {"buffered", std::to_string(std::min(recording_.buffered, most_buffered))},
            {"recorded", fmt::format("{:.9f}", wording_.seconds(recording_.length))},
            {"replay", code_},
            {"scales", fmt::format("{}", fmt::join(scales, ", "))},
            {"rounds", std::to_string(splits_.size() / 2 / model_.ranks.size())},
            {"splits", c_list(splits_)},
            {"starts", starts},
            {"tapes", c_list(recording_.tapes)}};
        std::string text;
        std::string_view rest = c_template;
        for (std::size_t open = 0; (open = rest.find('@')) != std::string_view::npos;) {
            const std::size_t close = rest.find('@', open + 1);
            text.append(rest.substr(0, open)).append(values.at(rest.substr(open + 1, close - open - 1)));
            rest.remove_prefix(close + 1);
        }
        return text.append(rest);
    }

    Context context_;
    const Definitions& definitions_;
    const Script& script_;
    const Model& model_;
    Wording wording_;
    Rehearsed rehearsed_;
    Recording recording_;
    std::size_t comms_ = 2;
    std::vector<std::size_t> splits_;
    std::string code_;
};

} // namespace
} // namespace skeleton

bool is_skeleton(const Output& output) {
    const bool is_c = output.kind == Output::Kind::data && lower_case(output.path).ends_with(".c");
    if (is_c && !output.tables.empty()) {
        fail<UsageError>("{} is a program, and holds no tables.", output.path);
    }
    if (output.shorten == 0) {
        fail<UsageError>("a skeleton is shortened by a whole number from 1.");
    }
    if (!is_c && output.shorten != 1) {
        fail<UsageError>("only a skeleton, FILE.c, can be shortened, and {} is none.", output.path);
    }
    return is_c;
}

std::string write_skeleton(Context context, const Trace& trace, std::uint64_t shorten, const std::string& path) {
    analysis::Survey survey(context.world, trace);
    const analysis::loops::Loops found(context, survey);
    context.findings.merge(found.read_findings);
    analysis::replay::Script script(context, found);
    return context.world.is_root() ? skeleton::SkeletonWriter(context, trace.definitions, script).write(shorten, path)
                                   : "";
}

} // namespace froom::sinks
