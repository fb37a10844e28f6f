#pragma once

#include "operators/apply.hpp"
#include "support/program.hpp"
#include "support/sample.hpp"

#include <otf2/OTF2_Events.h>

namespace froom::test {

/// A sample after some steps, with what they had to say.
struct Operated : Sample {
    std::string said;
    operators::AnonymizeState anonymizing;
};

inline Operated operate_on(Trace trace, const std::vector<Step>& steps) {
    parallel::World world;
    Pass pass;
    Operated result;
    for (const Step& step : steps) {
        operators::check(step);
    }
    operators::apply({world, pass.findings}, steps, trace, result.anonymizing);
    result.events.resize(trace.definitions.locations.size());
    for (const Stream& stream : trace.streams) {
        for_each_event(*stream.events, pass,
                       [&](const Event& event) { result.events.at(stream.location.id).push_back(event); });
    }
    result.definitions = trace.definitions;
    result.anchor = trace.anchor;
    for (const auto& [topic, counts] : pass.findings.topics()) {
        result.said += (topic.severity == Severity::notice ? "notice: " : "warning: ");
        result.said += Findings::describe(topic, counts) + "\n";
    }
    return result;
}

/// Applies steps in this process, on one rank. It must make no difference whether events come singly or in runs.
inline Operated operate(const Sample& sample, const std::vector<Step>& steps) {
    Operated singly = operate_on(sample.trace(), steps);
    const Operated in_runs = operate_on(sample.trace(5), steps);
    EXPECT_EQ(in_runs.events, singly.events);
    EXPECT_TRUE(in_runs.definitions.pack() == singly.definitions.pack());
    EXPECT_EQ(in_runs.said, singly.said);
    return singly;
}

/// The text of the error with which the steps are refused.
inline std::string refusal(const Sample& sample, const std::vector<Step>& steps) {
    try {
        operate(sample, steps);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

inline Sample with_ranks(std::size_t count) {
    Sample sample;
    sample.add_ranks(count);
    return sample;
}

inline std::vector<std::string> strings_of(const Sample& sample) {
    std::vector<std::string> strings;
    for (std::size_t id = 0; id < sample.definitions.strings.size(); ++id) {
        strings.emplace_back(sample.definitions.strings[Ref<String>(id)]);
    }
    return strings;
}

/// Adds a group of some MPI ranks, and a communicator over it.
inline Ref<Comm> add_comm(Sample& sample, std::string_view name, std::vector<std::uint64_t> ranks,
                          OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE) {
    Definitions& definitions = sample.definitions;
    const Group group{sample.text(name), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, flags, std::move(ranks)};
    return definitions.comms.add({sample.text(name), definitions.groups.add(group), Ref<Comm>(0)});
}

/// Adds the OpenMP team "team" of some locations.
inline Ref<Comm> add_team(Sample& sample, const std::vector<std::uint64_t>& locations) {
    Definitions& definitions = sample.definitions;
    Group group{sample.text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, 0, locations};
    definitions.groups.add(group);
    group.type = OTF2_GROUP_TYPE_COMM_GROUP;
    for (std::size_t rank = 0; rank < locations.size(); ++rank) {
        group.members[rank] = rank;
    }
    return definitions.comms.add({sample.text("team"), definitions.groups.add(group)});
}

inline Ref<Metric> add_counter(Sample& sample, std::string_view name, OTF2_MetricOccurrence occurrence) {
    const Ref<String> none = sample.text("");
    const auto member = sample.definitions.metric_members.add(
        {.name = sample.text(name), .description = none, .value_type = OTF2_TYPE_UINT64, .unit = none});
    return sample.definitions.metrics.add({.members = {member}, .occurrence = occurrence});
}

inline Event reading(Ticks time, Ref<Metric> metric, std::uint64_t value) {
    Event event(EventType::Metric, time, {metric.id});
    event.values = {Value::of(value)};
    return event;
}

inline void add_barrier(Sample::Timeline timeline, Ticks start, Ticks end, Ref<Comm> comm = Ref<Comm>(0)) {
    timeline.add({EventType::MpiCollectiveBegin, start});
    timeline.add({EventType::MpiCollectiveEnd, end, {OTF2_COLLECTIVE_OP_BARRIER, comm.id, undefined32}});
}

/// A location's events as "TIME TYPE", for tests to which the fields do not matter.
inline std::vector<std::string> outline(const Sample& sample, std::size_t location) {
    std::vector<std::string> lines;
    for (const Event& event : sample.events.at(location)) {
        lines.push_back(std::to_string(event.time) + " " + std::string(event.spec().name));
    }
    return lines;
}

/// The same for Enter, Leave and samples of calling contexts: "10 Enter main/solve 3" has the unwind distance 3.
inline std::vector<std::string> context_lines(const Sample& sample, std::size_t location) {
    const Definitions& definitions = sample.definitions;
    std::vector<std::string> lines;
    for (const Event& event : sample.events.at(location)) {
        std::string path;
        for (auto at = event.ref<CallingContext>(); at.defined(); at = definitions.calling_contexts[at].parent) {
            const Region& region = definitions.regions[definitions.calling_contexts[at].region];
            path.insert(0, std::string(definitions.strings[region.name]) + (path.empty() ? "" : "/"));
        }
        const std::string_view type = event.spec().name.substr(std::string_view("CallingContext").size());
        lines.push_back(std::to_string(event.time) + " " + std::string(type) + " " + path +
                        (event.has(Field::unwind_distance) ? " " + std::to_string(event[Field::unwind_distance]) : ""));
    }
    return lines;
}

/// Adds calling contexts, each beneath the one before.
inline void add_context_chain(Sample& sample, std::initializer_list<std::string_view> regions) {
    Ref<CallingContext> parent;
    for (const std::string_view name : regions) {
        parent = sample.definitions.calling_contexts.add({sample.region(name), {}, parent});
    }
}

using Lines = std::vector<std::string>;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

} // namespace froom::test
