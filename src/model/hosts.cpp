#include "model/hosts.hpp"

#include "model/text.hpp"

namespace froom {
namespace {

bool is_address(std::string_view name) {
    return name.find_first_not_of("0123456789.") == std::string_view::npos;
}

} // namespace

std::string short_host_name(std::string_view name) {
    return lower_case(is_address(name) ? name : name.substr(0, name.find('.')));
}

bool same_host(std::string_view a, std::string_view b) {
    if (a.size() > b.size()) {
        std::swap(a, b);
    }
    const bool ends_at_dot = a.size() == b.size() || (b[a.size()] == '.' && !is_address(b));
    return ends_at_dot && lower_case(a) == lower_case(b.substr(0, a.size()));
}

std::vector<Ref<SystemTreeNode>> hosts_of_nodes(const Definitions& definitions) {
    std::vector<Ref<SystemTreeNode>> hosts(definitions.nodes.size());
    for (const auto& [node, domain] : definitions.node_domains) {
        if (node.defined() && domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY) {
            hosts[node.id] = node;
        }
    }
    for (std::size_t id = 0; id < hosts.size(); ++id) {
        const SystemTreeNode& node = definitions.nodes.rows[id];
        if (definitions.strings[node.class_name] == "node") {
            hosts[id] = Ref<SystemTreeNode>(id);
        } else if (!hosts[id].defined() && node.parent.defined()) {
            hosts[id] = hosts[node.parent.id];
        }
    }
    for (std::size_t id = 0; id < hosts.size(); ++id) {
        hosts[id] = hosts[id].defined() ? hosts[id] : Ref<SystemTreeNode>(id);
    }
    return hosts;
}

bool is_named_host(const Definitions& definitions, Ref<SystemTreeNode> host) {
    return host.defined() && !definitions.strings[definitions.nodes[host].name].starts_with(unknown_host_prefix);
}

std::vector<Ref<SystemTreeNode>> hosts_of_locations(const Definitions& definitions) {
    const auto of_node = hosts_of_nodes(definitions);
    std::vector<Ref<SystemTreeNode>> hosts;
    for (const Location& location : definitions.locations) {
        const LocationGroup* group = definitions.location_groups.find(location.group);
        hosts.push_back(group != nullptr && group->node.defined() ? of_node[group->node.id] : Ref<SystemTreeNode>());
    }
    return hosts;
}

} // namespace froom
