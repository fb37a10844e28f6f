#pragma once

#include "froom/error.hpp"
#include "model/metric_meaning.hpp"
#include "sources/metrics/metric_source.hpp"
#include "support/program.hpp"

#include <fmt/format.h>

namespace froom::test {

using Lines = std::vector<std::string>;

/// "HOST/LOCATION NAME[UNIT] SECONDS=VALUE" for a Metric event.
inline std::string metric_line(const Definitions& definitions, const Event& event) {
    const Metric& instance = definitions.metrics[event.ref<Metric>()];
    const Location& location = definitions.locations[instance.recorder];
    const SystemTreeNode& node = definitions.nodes[definitions.location_groups[location.group].node];
    const MetricMember& member = definitions.metric_members[definitions.metrics[instance.metric_class].members.at(0)];
    const Strings& text = definitions.strings;
    const Value value = event.values.at(0);
    return fmt::format("{}/{} {}[{}] {}={}", text[node.name], text[location.name], text[member.name], text[member.unit],
                       static_cast<double>(event.time) / static_cast<double>(definitions.clock.rate),
                       value.type == OTF2_TYPE_UINT64 ? std::to_string(value.bits) : fmt::to_string(*value.number()));
}

/// A text read as the only input, labelled "log". Times without a zone are in UTC.
struct Converted {
    explicit Converted(const std::string& content, const SourceOptions& options = {}, const std::string& zone = "UTC") {
        const Scratch scratch;
        put_file(scratch / "log.csv", content);
        Pass pass;
        try {
            const Trace trace = sources::read_metrics({scratch / "log.csv", "log", zone, options}, pass);
            start = trace.definitions.clock.realtime;
            for (const Stream& stream : trace.streams) {
                for_each_event(*stream.events, pass, [&](const Event& event) {
                    lines.push_back(metric_line(trace.definitions, event));
                    if (MetricGaps(trace.definitions).precede(event)) {
                        after_gaps.push_back(lines.back());
                    }
                });
            }
        } catch (const Error& refusal) {
            error = refusal.what();
        }
        for (const auto& [topic, counts] : pass.findings.topics()) {
            (topic.severity == Severity::notice ? notices : warnings) += Findings::describe(topic, counts) + "\n";
        }
    }

    Lines lines;
    Lines after_gaps;
    std::optional<Nanoseconds> start;
    std::string notices;
    std::string warnings;
    std::string error;
};

} // namespace froom::test
