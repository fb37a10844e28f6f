#pragma once

#include "model/error.hpp"
#include "sources/source.hpp"
#include "support/program.hpp"

#include <fmt/core.h>

namespace froom::test {

using Lines = std::vector<std::string>;

/// An input as its source gives it, with everything put into words.
class Converted {
public:
    /// Reads a file with this content. The label is "log".
    explicit Converted(const std::string& content, sources::Request request = {}) {
        const Scratch scratch;
        put_file(scratch / "log", content);
        request.path = scratch / "log";
        read(request);
    }
    explicit Converted(const sources::Request& request) { read(request); }

    /// "GROUP/LOCATION", by id.
    [[nodiscard]] Lines locations() const {
        Lines names;
        for (const Location& location : trace.definitions.locations) {
            names.push_back(text(trace.definitions.location_groups[location.group].name) + "/" + text(location.name));
        }
        return names;
    }

    /// "10 > main", "20 < main", "15 send 3 #0 8B" with the peer's location, "15 instant: name" or "15 memory=3", each
    /// with its attributes as " [name=value]". Times are in `unit` ticks.
    [[nodiscard]] Lines events(std::size_t location, Ticks unit = 1000) const {
        Lines lines;
        Pass pass;
        for_each_event(*trace.streams.at(location).events, pass, [&](const Event& event) {
            const std::string rest = event.time % unit == 0 ? "" : fmt::format("+{}", event.time % unit);
            lines.push_back(fmt::format("{}{} {}", event.time / unit, rest, describe(event)));
            for (const auto& [attribute, value] : event.attributes) {
                lines.back() +=
                    fmt::format(" [{}={}]", text(trace.definitions.attributes[attribute].name), show(value));
            }
        });
        return lines;
    }

    /// The names of the nodes from the root down to a location.
    [[nodiscard]] std::string nodes_above(std::size_t location) const {
        const Definitions& all = trace.definitions;
        std::string path;
        for (auto node = all.location_groups[all.locations.rows.at(location).group].node; node.defined();
             node = all.nodes[node].parent) {
            path.insert(0, fmt::format("/{}:{}", text(all.nodes[node].class_name), text(all.nodes[node].name)));
        }
        return path;
    }

    [[nodiscard]] std::string text(Ref<String> ref) const { return std::string(trace.definitions.strings[ref]); }

    [[nodiscard]] std::string show(const Value& value) const {
        switch (value.type) {
        case OTF2_TYPE_STRING:
            return "'" + text(Ref<String>(value.bits)) + "'";
        case OTF2_TYPE_INT64:
            return std::to_string(static_cast<std::int64_t>(value.bits));
        case OTF2_TYPE_UINT64:
            return std::to_string(value.bits) + "u";
        default:
            return fmt::format("{:#}", *value.number());
        }
    }

    Trace trace;
    Lines notices;
    Lines warnings;
    Lines losses;

private:
    void read(sources::Request request) {
        request.label = "log";
        Pass pass;
        trace = sources::read_source(request, pass);
        for (const auto& [topic, counts] : pass.findings.topics()) {
            const std::array lists{&notices, &warnings, &losses};
            lists.at(static_cast<std::size_t>(topic.severity))->push_back(Findings::describe(topic, counts));
        }
    }

    [[nodiscard]] std::string describe(const Event& event) const {
        const Definitions& all = trace.definitions;
        switch (event.type) {
        case EventType::Enter:
        case EventType::Leave:
            return (event.type == EventType::Enter ? "> " : "< ") + text(all.regions[event.ref<Region>()].name);
        case EventType::ParameterString:
            return text(all.parameters[event.ref<Parameter>()].name) + ": " + text(event.ref<String>());
        case EventType::Metric:
            return describe_sample(event);
        default:
            return fmt::format("{} {} #{} {}B", event.type == EventType::MpiSend ? "send" : "receive",
                               all.groups.rows.at(0).members.at(event.fields[0]), event[Field::msg_tag],
                               event[Field::msg_length]);
        }
    }

    [[nodiscard]] std::string describe_sample(const Event& event) const {
        const Definitions& all = trace.definitions;
        const Metric& named = all.metrics[event.ref<Metric>()];
        const Metric& metric = named.is_instance ? all.metrics[named.metric_class] : named;
        std::string line;
        for (std::size_t at = 0; at < event.values.size(); ++at) {
            line += fmt::format("{}{}={}", at == 0 ? "" : ", ", text(all.metric_members[metric.members.at(at)].name),
                                show(event.values[at]));
        }
        return line;
    }
};

/// The message with which a content is refused; empty if it is not.
inline std::string refusal_of(const std::string& content, const sources::Request& request = {}) {
    try {
        Converted(content, request);
    } catch (const Error& error) {
        return error.what();
    }
    return "";
}

inline sources::Request salvaging() {
    sources::Request request;
    request.salvage = true;
    return request;
}

} // namespace froom::test
