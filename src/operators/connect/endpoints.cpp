#include "operators/connect/endpoints.hpp"

#include "model/patterns.hpp"
#include "model/region_set.hpp"

#include <fmt/core.h>

namespace froom::operators::connecting {
namespace {

/// What a Connect step names, as ids.
struct Wanted {
    RegionSet sends;
    RegionSet receives;
    std::vector<Ref<Attribute>> attributes;
    std::vector<Ref<Parameter>> parameters;
    bool has_processes = false;
    FROOM_FIELDS(sends, receives, attributes, parameters, has_processes)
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
                  definitions.location_groups.size() > 1};
    if (!step.key.empty() && wanted.attributes.empty() && wanted.parameters.empty()) {
        findings.note(Severity::warning, "", fmt::format("--connect-key: '{}' matches no attribute", step.key));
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

/// The mark of a call is the slot of the innermost wanted call at or around it, counted from 1.
class EndpointFinder final : public analysis::StackObserver<EndpointFinder> {
public:
    EndpointFinder(const analysis::Survey& survey, const Wanted& wanted, std::function<void(const Endpoint&)> found)
        : StackObserver(survey), survey_(survey), wanted_(wanted), found_(std::move(found)) {}

    void begin(const Stream& stream) override {
        input_ = stream.input;
        party_ = wanted_.has_processes ? survey_.process_of(stream.location).group.id : stream.location.id;
        sends_ = 0;
        insides_.clear();
        free_.clear();
    }
    void event(Event& event, const EventPlace& place) override {
        before_metrics_ = place.at(place.position - metrics_.pass(survey_.metrics, event));
        if (leaves(event)) {
            look_inside(event);
        }
        StackObserver::event(event, place);
        if (!leaves(event)) {
            look_inside(event);
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        Observer::run(run, place); // NOLINT(bugprone-parent-virtual-call)
    }

    void opened(OpenCall& call) {
        if (!is_wanted(call.region)) {
            call.mark = stack.caller().mark;
        } else if (call.mark == 0 && free_.empty()) {
            insides_.emplace_back();
            call.mark = insides_.size();
        } else if (call.mark == 0) {
            call.mark = free_.back();
            free_.pop_back();
        }
    }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        if (!is_wanted(call.region) || ending == Ending::suspended) {
            return;
        }
        const auto [key, bytes] = std::exchange(insides_[call.mark - 1], {});
        free_.push_back(call.mark);
        if (ending == Ending::left && wanted_.sends.has(call.region)) {
            found_({key, call.entered, false, input_, call.enter.at(call.enter.position + 1), party_, sends_++, bytes});
        }
        if (ending == Ending::left && wanted_.receives.has(call.region)) {
            found_({key, end, true, input_, before_metrics_, party_, 0, bytes});
        }
    }

private:
    struct Inside {
        Value key;
        std::uint64_t bytes = 0;
    };

    [[nodiscard]] bool is_wanted(Ref<Region> region) const {
        return wanted_.sends.has(region) || wanted_.receives.has(region);
    }

    /// The first key between a call's Enter and its Leave counts.
    void look_inside(const Event& event) {
        if (stack.innermost().mark == 0) {
            return;
        }
        Inside& inside = insides_[stack.innermost().mark - 1];
        if (event.type == EventType::IoOperationComplete && event[Field::bytes_result] != undefined64) {
            inside.bytes += event[Field::bytes_result];
        }
        if (inside.key.type == OTF2_TYPE_NONE) {
            inside.key = as_key(key_on(event));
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

    const analysis::Survey& survey_;
    const Wanted& wanted_;
    std::function<void(const Endpoint&)> found_;
    InputIndex input_{};
    std::uint64_t party_ = 0;
    std::uint64_t sends_ = 0;
    std::vector<Inside> insides_;
    std::vector<std::uint64_t> free_;
    MetricsBefore metrics_;
    EventPlace before_metrics_;
};

/// Collective. The stretches are divided at the quantiles of a sample.
void deal_by_time(parallel::World& world, const io::ScratchArray<Endpoint>& own,
                  parallel::Shuffle<Endpoint>& endpoints) {
    constexpr std::uint64_t samples_per_rank = 64;
    const auto ranks = static_cast<std::uint64_t>(world.size());
    const std::uint64_t stride = world.sum(own.size()) / (ranks * samples_per_rank) + 1;
    std::vector<Ticks> sample;
    for (std::uint64_t at = stride / 2; at < own.size(); at += stride) {
        sample.push_back(own.get(at).time);
    }
    sample = world.concatenate(std::move(sample));
    std::sort(sample.begin(), sample.end());
    std::vector<Ticks> starts;
    for (std::uint64_t rank = 1; rank < ranks && !sample.empty(); ++rank) {
        starts.push_back(sample[rank * sample.size() / ranks]);
    }
    starts = world.broadcast(std::move(starts));
    for (std::uint64_t at = 0; at < own.size(); ++at) {
        const Endpoint endpoint = own.get(at);
        const auto rank = std::upper_bound(starts.begin(), starts.end(), endpoint.time) - starts.begin();
        endpoints.add(static_cast<int>(rank), endpoint);
    }
}

} // namespace

void find_endpoints(Context context, const Connect& step, analysis::Survey& survey,
                    parallel::Shuffle<Endpoint>& endpoints) {
    parallel::World& world = context.world;
    const Trace& trace = survey.trace;
    const Wanted wanted =
        world.broadcast(world.is_root() ? resolve(step, trace.definitions, context.findings) : Wanted());
    std::vector<std::uint64_t> keyless(trace.labels.size());
    io::ScratchArray<Endpoint> by_time;
    EndpointFinder finder(survey, wanted, [&](const Endpoint& endpoint) {
        if (step.key.empty()) {
            by_time.push_back(endpoint);
        } else if (endpoint.key.type == OTF2_TYPE_NONE) {
            ++keyless.at(index_of(endpoint.input));
        } else {
            endpoints.add(world.owner_of(digest_of(endpoint.key).low), endpoint);
        }
    });
    survey.read({&finder});
    const std::string topic = fmt::format("calls without the key '{}', left unmatched", step.key);
    for (std::size_t input = 0; input < keyless.size(); ++input) {
        context.findings.count(Severity::warning, trace.labels[input], topic, keyless[input]);
    }
    deal_by_time(world, by_time, endpoints);
    endpoints.deliver();
}

} // namespace froom::operators::connecting
