#include "operators/join_worlds.hpp"

#include "analysis/communicators.hpp"

#include <numeric>

namespace froom::operators {
namespace joining {
namespace {

constexpr std::string_view joined_name = "All ranks";
constexpr std::string_view origin_attribute = "FROOM::COMMUNICATOR";

/// The definitions that the root adds.
struct Added {
    Ref<Comm> comm;
    Ref<Attribute> attribute;
};

/// An input that was joined before has the attribute already.
Ref<Attribute> attribute_for_origin(Definitions& definitions) {
    for (std::size_t id = 0; id < definitions.attributes.size(); ++id) {
        const Attribute& attribute = definitions.attributes.rows[id];
        if (attribute.type == OTF2_TYPE_COMM && definitions.strings[attribute.name] == origin_attribute) {
            return Ref<Attribute>(id);
        }
    }
    return definitions.attributes.add({definitions.strings.intern(origin_attribute),
                                       definitions.strings.intern("The communicator that the program used"),
                                       OTF2_TYPE_COMM});
}

/// Adds nothing to a trace without MPI ranks.
Added add_definitions(Definitions& definitions) {
    const auto ranks = std::find_if(definitions.groups.begin(), definitions.groups.end(), [](const Group& group) {
        return group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_MPI &&
               !group.members.empty();
    });
    if (ranks == definitions.groups.end()) {
        return {};
    }
    Added added{.attribute = attribute_for_origin(definitions)};
    const Ref<String> name = definitions.strings.intern(joined_name);
    Group all{.name = name, .type = OTF2_GROUP_TYPE_COMM_GROUP, .paradigm = OTF2_PARADIGM_MPI};
    all.members.resize(ranks->members.size());
    std::iota(all.members.begin(), all.members.end(), 0);
    added.comm = definitions.comms.add({.name = name, .group = definitions.groups.add(std::move(all))});
    return added;
}

class JoinStage final : public Stage {
public:
    JoinStage(const Added& added, const analysis::Communicators& communicators, Ref<Location> self,
              const std::string& label, EventSink& next, Findings& findings)
        : added_(added), communicators_(communicators), self_(self), label_(label), next_(next), findings_(findings) {}

    void put(Event& event) override {
        if (event.has(Field::msg_tag) && !move(event)) {
            ++left_;
        }
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override { next_.put_run(run); }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override {
        findings_.count(Severity::warning, label_,
                        "point-to-point events that stay on their communicator, since one end is no MPI rank", left_);
    }

private:
    /// False, and the event stays as it is, if one of its ends is no MPI rank.
    bool move(Event& event) const {
        const Ref<Comm> old = event.ref<Comm>();
        std::uint64_t& peer = event.fields.at(event.spec().rank_slot);
        const auto new_peer = peer >= first_special_rank ? peer : rank_of(communicators_.peer(old, self_, peer));
        if (!new_peer || !rank_of(self_)) {
            return false;
        }
        peer = *new_peer;
        event[Field::communicator] = added_.comm.id;
        if (std::none_of(event.attributes.begin(), event.attributes.end(),
                         [&](const AttributeValue& entry) { return entry.attribute == added_.attribute; })) {
            event.attributes.push_back({added_.attribute, Value::of(old)});
        }
        return true;
    }

    [[nodiscard]] std::optional<std::uint64_t> rank_of(Ref<Location> location) const {
        const std::uint32_t rank =
            location.defined() ? communicators_.membership(added_.comm, location).rank : undefined32;
        return rank == undefined32 ? std::nullopt : std::optional<std::uint64_t>(rank);
    }

    Added added_;
    const analysis::Communicators& communicators_;
    Ref<Location> self_;
    const std::string& label_;
    EventSink& next_;
    Findings& findings_;
    std::uint64_t left_ = 0;
};

} // namespace
} // namespace joining

void join_worlds(Context context, Trace& trace) {
    using namespace joining;
    parallel::World& world = context.world;
    const Added added = world.broadcast(world.is_root() ? add_definitions(trace.definitions) : Added());
    if (!added.comm.defined()) {
        context.findings.note(Severity::notice, "", "the trace has no MPI ranks, so --world joined changes nothing");
        return;
    }
    trace.add_stage([added, communicators = analysis::Communicators::share(world, trace),
                     labels = trace.labels](const Stream& stream, EventSink& next, Findings& findings) {
        return std::make_unique<JoinStage>(added, communicators, stream.location, labels.at(index_of(stream.input)),
                                           next, findings);
    });
}

} // namespace froom::operators
