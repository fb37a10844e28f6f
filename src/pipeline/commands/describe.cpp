#include "froom/froom.hpp"

#include "analysis/spans.hpp"
#include "io/file.hpp"
#include "model/error.hpp"
#include "model/hosts.hpp"
#include "model/job_layout.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "otf2/stored_events.hpp"
#include "pipeline/commands/account.hpp"
#include "pipeline/commands/account_json.hpp"
#include "pipeline/engine/labels.hpp"

#include <set>

namespace froom {
namespace pipeline {
namespace {

constexpr std::uint64_t info_version = 1;

struct Description {
    InputFacts facts;
    Extent extent;
    std::uint64_t bytes = 0;
    std::vector<std::string> hosts;
    /// Those that it holds, or is a part of.
    std::vector<JobRun> runs;

    [[nodiscard]] double seconds() const {
        return static_cast<double>(extent.span.length()) / static_cast<double>(facts.clock.rate);
    }
};

/// The size of each input's files, on the root.
std::vector<std::uint64_t> sizes_on_disk(parallel::World& world, const Opened& opened) {
    std::vector<std::uint64_t> sizes(opened.inputs.size());
    for (const Stream& stream : opened.trace.streams) {
        if (const StoredEvents* stored = stream.events->stored()) {
            sizes[index_of(stream.input)] += stored->bytes();
        }
    }
    for (std::size_t input = 0; input < sizes.size() && world.is_root(); ++input) {
        const InputFacts& facts = opened.inputs[input];
        sizes[input] += io::file_size(facts.located.path).value_or(0);
        if (facts.layout) {
            sizes[input] += io::file_size(facts.layout->global_definitions()).value_or(0) +
                            io::file_size(facts.layout->markers()).value_or(0);
        }
    }
    return world.reduce(std::move(sizes), [](auto& into, const auto& next) {
        std::transform(into.begin(), into.end(), next.begin(), into.begin(), std::plus());
    });
}

std::vector<Description> describe_inputs(Session& session, const Opened& opened) {
    Pass pass = session.world.pass();
    const auto extents = analysis::extents_by_input(session.world, opened.trace, pass);
    const auto sizes = sizes_on_disk(session.world, opened);
    if (!session.world.is_root()) {
        return {};
    }
    std::vector<Description> all;
    for (std::size_t input = 0; input < opened.inputs.size(); ++input) {
        all.push_back({opened.inputs[input], extents[input], sizes[input], {}});
        all.back().facts.clock.realtime = all.back().facts.clock.wall_clock();
    }
    const Definitions& definitions = opened.trace.definitions;
    const auto hosts = hosts_of_locations(definitions);
    std::set<std::pair<InputIndex, Ref<SystemTreeNode>>> seen;
    for (std::size_t id = 0; id < hosts.size(); ++id) {
        const InputIndex input = definitions.locations.rows[id].input;
        if (hosts[id].defined() && seen.emplace(input, hosts[id]).second) {
            all[index_of(input)].hosts.emplace_back(definitions.strings[definitions.nodes[hosts[id]].name]);
        }
    }
    const JobLayout layout(definitions, opened.trace.labels);
    std::set<std::pair<InputIndex, std::uint32_t>> runs;
    for (std::size_t id = 0; id < layout.locations.size(); ++id) {
        runs.emplace(definitions.locations.rows[id].input, layout.locations[id].run);
    }
    for (const auto& [input, run] : runs) {
        all[index_of(input)].runs.push_back(layout.runs[run]);
    }
    return all;
}

/// Nothing for an input that is just one run.
std::string runs_line(const Description& input) {
    constexpr std::size_t most_runs = 8;
    if (input.runs.empty() || (input.runs.size() == 1 && input.runs[0].name == input.facts.located.label)) {
        return "";
    }
    std::string line = fmt::format("  runs       {}", grouped(input.runs.size()));
    for (std::size_t at = 0; at < std::min(input.runs.size(), most_runs); ++at) {
        const JobRun& run = input.runs[at];
        line += (at == 0 ? ": " : ", ") + run.name + (run.ranks == 0 ? "" : " (" + counted(run.ranks, "rank") + ")");
    }
    return line + (input.runs.size() > most_runs ? ", ...\n" : "\n");
}

std::string as_text(const Description& input) {
    constexpr std::size_t most_hosts = 8;
    const InputFacts& facts = input.facts;
    std::string hosts;
    for (std::size_t at = 0; at < std::min(input.hosts.size(), most_hosts); ++at) {
        hosts.append(at == 0 ? ": " : ", ").append(input.hosts[at]);
    }
    std::string definitions;
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        if (facts.definitions[kind] != 0) {
            std::string name = plural_name(static_cast<Kind>(kind));
            std::replace(name.begin(), name.end(), '_', ' ');
            definitions += fmt::format("    {:<22} {}\n", name, grouped(facts.definitions[kind]));
        }
    }
    return fmt::format(
        "{}: {}\n  format     {}\n  producer   {}\n  clock      {} ticks a second, {}\n  duration   {}\n"
        "  hosts      {}{}{}\n{}  locations  {}\n  events     {}\n  markers    {}\n  size       {}\n  definitions\n{}",
        facts.located.label, facts.located.path, facts.format,
        facts.anchor.creator.empty() ? "unknown" : facts.anchor.creator, grouped(facts.clock.rate),
        facts.clock.realtime ? "from " + format_date(*facts.clock.realtime) : "no wall-clock time",
        format_duration(input.seconds()), grouped(input.hosts.size()), hosts,
        input.hosts.size() > most_hosts ? ", ..." : "", runs_line(input),
        grouped(facts.definitions[index_of(Kind::location)]), grouped(input.extent.events), grouped(facts.markers),
        format_bytes(input.bytes), definitions);
}

std::string as_json(const std::vector<Description>& inputs) {
    Json json{{"format", "froom-mpi info"}, {"version", info_version}, {"inputs", Json::array()}};
    for (const Description& input : inputs) {
        const InputFacts& facts = input.facts;
        Json runs = Json::array();
        for (const JobRun& run : input.runs) {
            runs.push_back({{"name", run.name}, {"ranks", run.ranks}});
        }
        json["inputs"].push_back({{"label", facts.located.label},
                                  {"path", facts.located.path},
                                  {"format", facts.format},
                                  {"producer", facts.anchor.creator},
                                  {"clock", clock_json(facts.clock)},
                                  {"duration_seconds", input.seconds()},
                                  {"hosts", input.hosts},
                                  {"runs", runs},
                                  {"locations", facts.definitions[index_of(Kind::location)]},
                                  {"events", input.extent.events},
                                  {"markers", facts.markers},
                                  {"bytes", input.bytes},
                                  {"definitions", definitions_json(facts.definitions)}});
    }
    return json_document(json);
}

} // namespace
} // namespace pipeline

Result describe(const Ranks& ranks, const Job& job, bool json) {
    using namespace pipeline;
    Job plain{.inputs = job.inputs, .match = Matching::exact, .timezone = job.timezone, .sources = job.sources};
    for (Input& input : plain.inputs) {
        input.steps.clear();
    }
    return Session::run(ranks, job.strict, job.quiet, [&](Session& session) {
        Result result;
        if (plain.inputs.empty()) {
            fail<UsageError>("no input is given.");
        }
        operators::AnonymizeState none;
        const std::vector<Located> located = locate_inputs(session, plain);
        const auto inputs =
            describe_inputs(session, open_inputs(session, with_chosen_labels(plain, located), located, none));
        for (const Description& input : json ? std::vector<Description>() : inputs) {
            result.text.append(result.text.empty() ? "" : "\n").append(as_text(input));
        }
        if (json && session.world.is_root()) {
            result.text = as_json(inputs);
        }
        return result;
    });
}

} // namespace froom
