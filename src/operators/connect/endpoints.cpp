#include "operators/connect/endpoints.hpp"

#include "model/patterns.hpp"
#include "operators/common/callees.hpp"
#include "operators/common/metric_modes.hpp"

#include <fmt/core.h>

namespace froom::operators::connecting {
namespace {

/// What a Connect step names, as ids.
struct Wanted {
    RegionSet sends;
    RegionSet receives;
    std::vector<Ref<Attribute>> attributes;
    std::vector<Ref<Parameter>> parameters;
    std::vector<std::uint64_t> parties; // by location
    Callees callees;
    MetricModes metrics;
    FROOM_FIELDS(sends, receives, attributes, parameters, parties, callees, metrics)
};

RegionSet regions_matching(const std::string& pattern, const Definitions& definitions, Findings& findings) {
    Globs globs({pattern});
    RegionSet regions;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        if (globs.match(definitions.strings[definitions.regions.rows[id].name])) {
            regions.add(Ref<Region>(id));
        }
    }
    globs.warn_of_unmatched(findings, "--connect", "region");
    return regions;
}

template <class T>
std::vector<Ref<T>> rows_named(const std::string& name, const Table<T>& table, const Strings& strings) {
    std::vector<Ref<T>> found;
    for (std::size_t id = 0; id < table.size() && !name.empty(); ++id) {
        if (strings[table.rows[id].name] == name) {
            found.emplace_back(id);
        }
    }
    return found;
}

Wanted resolve(const Connect& step, const Definitions& definitions, Findings& findings) {
    Wanted wanted{regions_matching(step.send_region, definitions, findings),
                  regions_matching(step.receive_region, definitions, findings),
                  rows_named(step.key, definitions.attributes, definitions.strings),
                  rows_named(step.key, definitions.parameters, definitions.strings),
                  {},
                  Callees(definitions),
                  MetricModes(definitions)};
    if (!step.key.empty() && wanted.attributes.empty() && wanted.parameters.empty()) {
        findings.note(Severity::warning, "", fmt::format("--connect-key: '{}' matches no attribute", step.key));
    }
    for (const Location& location : definitions.locations) {
        wanted.parties.push_back(definitions.location_groups.size() > 1 ? location.group.id : wanted.parties.size());
    }
    return wanted;
}

Value as_key(Value value) {
    switch (value.type) {
    case OTF2_TYPE_INT8:
    case OTF2_TYPE_INT16:
    case OTF2_TYPE_INT32:
        return Value::of(static_cast<std::uint64_t>(static_cast<std::int64_t>(*value.number())));
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT64:
        return Value::of(value.bits);
    case OTF2_TYPE_FLOAT:
        return Value::of(*value.number());
    default:
        return value;
    }
}

/// Finds the endpoints of one location.
class EndpointSurvey final : public EventSink {
public:
    EndpointSurvey(const Wanted& wanted, const Stream& stream, std::function<void(const Endpoint&)> found)
        : wanted_(wanted), stream_(stream), found_(std::move(found)) {}

    void put(Event& event) override {
        if (event.time != metrics_time_) {
            metrics_ = 0;
        }
        if (enters(event) && is_wanted(wanted_.callees(event))) {
            Frame& frame = calls_.enter(wanted_.callees(event));
            frame = {frame.region, event.time, position_};
        }
        if (!calls_.open().empty()) {
            look_inside(event);
        }
        if (leaves(event) && is_wanted(wanted_.callees(event))) {
            if (const Frame* frame = calls_.leave(wanted_.callees(event))) {
                report(*frame, event.time);
            }
        }
        metrics_ = wanted_.metrics.is_synchronous(event) ? metrics_ + 1 : 0;
        metrics_time_ = event.time;
        ++position_;
    }

private:
    struct Frame {
        Ref<Region> region;
        Ticks time = 0;
        std::uint64_t position = 0;
        Value key;
        std::uint64_t bytes = 0;
    };

    [[nodiscard]] bool is_wanted(Ref<Region> region) const {
        return wanted_.sends.has(region) || wanted_.receives.has(region);
    }

    /// The first key between a call's Enter and its Leave counts.
    void look_inside(const Event& event) {
        Frame& frame = calls_.open().back();
        if (event.type == EventType::IoOperationComplete && event[Field::bytes_result] != undefined64) {
            frame.bytes += event[Field::bytes_result];
        }
        if (frame.key.type == OTF2_TYPE_NONE) {
            frame.key = as_key(key_on(event));
        }
    }

    [[nodiscard]] Value key_on(const Event& event) const {
        for (const auto& [attribute, value] : event.attributes) {
            if (std::binary_search(wanted_.attributes.begin(), wanted_.attributes.end(), attribute)) {
                return value;
            }
        }
        if (!std::binary_search(wanted_.parameters.begin(), wanted_.parameters.end(), event.ref<Parameter>())) {
            return {};
        }
        return event.type == EventType::ParameterString ? Value::of(event.ref<String>()) : Value::of(event.fields[1]);
    }

    void report(const Frame& frame, Ticks end) {
        const Ref<Location> location = stream_.location;
        const std::uint64_t party = wanted_.parties.at(location.id);
        if (wanted_.sends.has(frame.region)) {
            found_({frame.key,
                    frame.time,
                    false,
                    stream_.input,
                    {location, frame.position + 1},
                    party,
                    sends_++,
                    frame.bytes});
        }
        if (wanted_.receives.has(frame.region)) {
            found_({frame.key, end, true, stream_.input, {location, position_ - metrics_}, party, 0, frame.bytes});
        }
    }

    const Wanted& wanted_;
    const Stream& stream_;
    std::function<void(const Endpoint&)> found_;
    CallStack<Frame> calls_;
    std::uint64_t position_ = 0;
    std::uint64_t sends_ = 0;
    /// How many synchronous metrics stand just before this event. Nothing may come between them and their Leave.
    std::uint64_t metrics_ = 0;
    Ticks metrics_time_ = 0;
};

} // namespace

void find_endpoints(Context context, const Connect& step, const Trace& trace, parallel::Shuffle<Endpoint>& endpoints) {
    parallel::World& world = context.world;
    const Wanted wanted =
        world.broadcast(world.is_root() ? resolve(step, trace.definitions, context.findings) : Wanted());
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        std::uint64_t keyless = 0;
        EndpointSurvey survey(wanted, stream, [&](const Endpoint& endpoint) {
            if (!step.key.empty() && endpoint.key.type == OTF2_TYPE_NONE) {
                ++keyless;
            } else {
                endpoints.add(world.owner_of(digest_of(endpoint.key).low), endpoint);
            }
        });
        stream.events->read(survey, pass);
        context.findings.count(Severity::warning, trace.labels.at(index_of(stream.input)),
                               fmt::format("calls without the key '{}', left unmatched", step.key), keyless);
    }
    endpoints.deliver();
}

} // namespace froom::operators::connecting
