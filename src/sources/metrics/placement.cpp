#include "sources/metrics/placement.hpp"

#include "model/hosts.hpp"
#include "model/metric_meaning.hpp"
#include "model/renumbering.hpp"
#include "model/text.hpp"

#include <fmt/core.h>

#include <numeric>

namespace froom::sources::metrics {
namespace {

class SeriesEvents final : public EventSource {
public:
    SeriesEvents(Samples samples, const Placement& placement, const SampleClock& clock)
        : samples_(std::move(samples)), placement_(placement), clock_(clock) {}

    void read(EventSink& sink, Pass& pass) const override {
        constexpr std::uint64_t block_size = 4096;
        std::vector<Sample> block;
        Event event;
        for (std::uint64_t done = 0; done < samples_.size() && !sink.satisfied(); done += block.size()) {
            block.resize(std::min(block_size, samples_.size() - done));
            samples_.read(done, block);
            for (const Sample& sample : block) {
                event.type = EventType::Metric;
                event.time = clock_(sample.time);
                event.fields[0] = placement_.first_metric.id + sample.channel;
                event.values.resize(1);
                event.values[0].type = static_cast<OTF2_Type>(sample.type);
                event.values[0].bits = sample.bits;
                event.attributes.clear();
                if (sample.after_gap != 0) {
                    event.attributes.push_back({placement_.after_gap, {OTF2_TYPE_UINT8, 1}});
                }
                sink.put(event);
            }
            pass.advance(block.size() * sizeof(Sample));
        }
    }

    [[nodiscard]] Extent extent(Pass&) const override {
        const Span span = samples_.span();
        return {samples_.size(), span.empty() ? span : Span{clock_(span.first), clock_(span.last)}};
    }

    [[nodiscard]] std::optional<Ticks> first_time(Pass& pass) const override {
        return samples_.size() == 0 ? std::nullopt : std::optional(extent(pass).span.first);
    }

private:
    Samples samples_;
    Placement placement_;
    SampleClock clock_;
};

/// A host cannot hold other hosts, so a tree whose root is one gets a machine above it.
void put_machine_above_host(Definitions& definitions) {
    const auto count = static_cast<std::uint32_t>(definitions.nodes.size());
    if (!declared_hosts(definitions).front()) {
        return;
    }
    const auto machine = definitions.strings.intern("machine");
    const auto root = definitions.nodes.add({machine, machine, {}});
    definitions.nodes.rows.front().parent = root;
    std::vector<std::uint32_t> order(count + 1, root.id);
    std::iota(order.begin() + 1, order.end(), 0U);
    Renumbering renumbering;
    renumbering.set_order(Kind::system_tree_node, order, order.size());
    renumber(definitions, renumbering);
}

} // namespace

std::string_view host_name(const Definitions& definitions, Ref<SystemTreeNode> node) {
    // Early releases of Score-P write "node NAME".
    constexpr std::string_view class_prefix = "node ";
    const std::string_view name = definitions.strings[definitions.nodes[node].name];
    return name.substr(name.starts_with(class_prefix) ? class_prefix.size() : 0);
}

std::vector<bool> declared_hosts(const Definitions& definitions) {
    std::vector<bool> declared;
    for (const SystemTreeNode& node : definitions.nodes) {
        declared.push_back(definitions.strings[node.class_name] == "node");
    }
    for (const auto& [node, domain] : definitions.node_domains) {
        if (node.defined() && domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY) {
            declared[node.id] = true;
        }
    }
    return declared;
}

Placer::Placer(Definitions& definitions, Findings& findings)
    : definitions_(definitions), findings_(findings), had_locations_(definitions.locations.size() != 0) {
    index_hosts();
    for (std::uint32_t id = 0; id < definitions.metric_members.size(); ++id) {
        members_.find_or_add(digest_of(definitions.metric_members.rows[id]), id);
    }
    for (std::uint32_t id = 0; id < definitions.metrics.size(); ++id) {
        classes_.find_or_add(digest_of(definitions.metrics.rows[id]), id);
    }
}

void Placer::index_hosts() {
    hosts_.clear();
    const auto of_node = hosts_of_nodes(definitions_);
    for (std::size_t id = 0; id < of_node.size(); ++id) {
        if (of_node[id].id == id) {
            hosts_.emplace(short_host_name(host_name(definitions_, of_node[id])), of_node[id]);
        }
    }
}

Ref<SystemTreeNode> Placer::root() {
    if (!std::exchange(has_machine_, true)) {
        if (definitions_.nodes.size() == 0) {
            definitions_.nodes.add({text("machine"), text("machine"), {}});
        } else {
            put_machine_above_host(definitions_);
            index_hosts();
        }
    }
    return Ref<SystemTreeNode>(0);
}

Ref<SystemTreeNode> Placer::host(const std::string& name, const std::string& label) {
    std::vector<Ref<SystemTreeNode>> alike;
    for (auto [at, end] = hosts_.equal_range(short_host_name(name)); at != end; ++at) {
        const std::string_view known = host_name(definitions_, at->second);
        if (lower_case(known) == lower_case(name)) {
            return at->second;
        }
        if (same_host(known, name)) {
            alike.push_back(at->second);
        }
    }
    if (alike.size() == 1) {
        return alike.front();
    }
    if (!alike.empty()) {
        findings_.note(
            Severity::warning, label,
            fmt::format("'{}' could be any of {} hosts, so it is a new node; give its full name", name, alike.size()));
    } else if (had_locations_) {
        findings_.count(Severity::notice, label, "hosts that the trace lacks, added as new nodes", 1);
    }
    const auto parent = root();
    const auto node = definitions_.nodes.add({text(name), text("node"), parent});
    definitions_.node_domains.add({node, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY});
    hosts_.emplace(short_host_name(name), node);
    return node;
}

Ref<LocationGroup> Placer::group_on_host(const File& file, const Subject& subject) {
    const bool own_process = file.catalogue.totals;
    const std::string on = subject.host.empty() ? file.label : subject.host;
    const std::string name = own_process ? subject.part : on + " metrics";
    Ref<LocationGroup>& group = groups_[{file.input, name}];
    if (!group.defined()) {
        if (subject.host.empty() && had_locations_) {
            findings_.note(Severity::notice, file.label,
                           "series that name no host are on a node of their own; --metrics HOST=FILE names one");
        }
        const auto node = host(on, file.label);
        group = definitions_.location_groups.add({text(file.prefix + name), OTF2_LOCATION_GROUP_TYPE_PROCESS, node});
    }
    return group;
}

Ref<Metric> Placer::metric_class(const Quantity& quantity) {
    const auto unique = [](auto& table, DigestIndex& known, const auto& row) {
        const auto fresh = static_cast<std::uint32_t>(table.size());
        const std::uint32_t id = known.find_or_add(digest_of(row), fresh);
        return id == fresh ? table.add(row) : decltype(table.add(row))(id);
    };
    const MetricMember member{text(quantity.name),
                              text(quantity.description),
                              OTF2_METRIC_TYPE_OTHER,
                              quantity.mode,
                              quantity.type,
                              OTF2_BASE_DECIMAL,
                              0,
                              text(quantity.unit)};
    const Metric metric{
        {unique(definitions_.metric_members, members_, member)}, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT};
    return unique(definitions_.metrics, classes_, metric);
}

Ref<Attribute> Placer::gap_attribute() {
    const Attribute mark{text(after_gap_attribute), text("The source lacks values before this one"), OTF2_TYPE_UINT8};
    auto& attributes = definitions_.attributes;
    const auto known =
        std::find_if(attributes.begin(), attributes.end(), [&](const Attribute& row) { return row.name == mark.name; });
    return known == attributes.end() ? attributes.add(mark)
                                     : Ref<Attribute>(static_cast<std::size_t>(known - attributes.begin()));
}

Placement Placer::place(const File& file, std::size_t series, Ref<LocationGroup> process) {
    const Series& placed = file.catalogue.series[series];
    const Subject& subject = placed.subject;
    const auto group = process.defined() ? process : group_on_host(file, subject);
    const auto location =
        definitions_.locations.add({text(subject.part.empty() ? "metrics" : subject.part), OTF2_LOCATION_TYPE_METRIC,
                                    placed.samples, group, file.input, series});
    if (process.defined() && !subject.host.empty()) {
        definitions_.location_properties.add({location, text("host"), Value::of(text(subject.host))});
    }
    Metric instance{.is_instance = true, .recorder = location, .scope_type = OTF2_SCOPE_LOCATION, .scope = location.id};
    if (process.defined() || file.catalogue.totals) {
        instance.scope_type = OTF2_SCOPE_LOCATION_GROUP;
        instance.scope = group.id;
    } else if (subject.part.empty()) {
        instance.scope_type = OTF2_SCOPE_SYSTEM_TREE_NODE;
        instance.scope = definitions_.location_groups[group].node.id;
    }
    std::vector<Ref<Metric>> classes;
    for (const std::uint32_t quantity : placed.channels) {
        classes.push_back(metric_class(file.catalogue.quantities[quantity]));
    }
    const Placement placement{location, Ref<Metric>(definitions_.metrics.size()),
                              file.catalogue.gaps ? gap_attribute() : Ref<Attribute>()};
    for (const Ref<Metric> of_class : classes) {
        instance.metric_class = of_class;
        definitions_.metrics.add(instance);
    }
    return placement;
}

Ticks SampleClock::operator()(Ticks time) const {
    const Wide distance = time - origin;
    const Wide ticks = rate == nanoseconds_per_second ? distance : rescale(distance, nanoseconds_per_second, rate);
    return static_cast<Ticks>(std::clamp<Wide>(target + ticks, bounds.first, bounds.last));
}

Stream stream_of(const Samples& samples, const Placement& placement, const SampleClock& clock, InputIndex input) {
    return {placement.location, input, samples.size() * sizeof(Sample),
            std::make_shared<SeriesEvents>(samples, placement, clock)};
}

} // namespace froom::sources::metrics
