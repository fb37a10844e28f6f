#include "unify/arrange.hpp"

#include <algorithm>

namespace froom::unify {
namespace {

/// An order of ids, which is built from the front.
class Order {
public:
    explicit Order(std::size_t count) : placed_(count) {}

    /// Ignores an id that is UNDEFINED or placed already.
    void place(std::uint64_t id) {
        if (id < placed_.size() && !placed_[id]) {
            placed_[id] = true;
            ids_.push_back(static_cast<std::uint32_t>(id));
        }
    }

    /// With the other ids behind, as they were.
    std::vector<std::uint32_t> complete() && {
        for (std::size_t id = 0; id < placed_.size(); ++id) {
            place(id);
        }
        return std::move(ids_);
    }

private:
    std::vector<bool> placed_;
    std::vector<std::uint32_t> ids_;
};

std::vector<std::uint32_t> give_one_root(Definitions& definitions) {
    auto& nodes = definitions.nodes;
    const auto is_root = [](const SystemTreeNode& node) { return !node.parent.defined(); };
    if (std::count_if(nodes.begin(), nodes.end(), is_root) < 2) {
        return {};
    }
    const Ref<SystemTreeNode> root(nodes.size());
    for (SystemTreeNode& node : nodes) {
        node.parent = is_root(node) ? root : node.parent;
    }
    nodes.add({definitions.strings.intern("all inputs"), definitions.strings.intern("merge"), {}});
    Order order(nodes.size());
    order.place(root.id);
    return std::move(order).complete();
}

std::vector<std::uint32_t> lists_before_their_groups(const Table<Group>& groups) {
    std::map<OTF2_Paradigm, std::size_t> lists;
    for (std::size_t id = 0; id < groups.size(); ++id) {
        if (groups.rows[id].type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            lists.emplace(groups.rows[id].paradigm, id);
        }
    }
    Order order(groups.size());
    for (std::size_t id = 0; id < groups.size(); ++id) {
        const auto list = lists.find(groups.rows[id].paradigm);
        if (groups.rows[id].type == OTF2_GROUP_TYPE_COMM_GROUP && list != lists.end()) {
            order.place(list->second);
        }
        order.place(id);
    }
    return std::move(order).complete();
}

} // namespace

Renumbering arrange(Definitions& definitions) {
    Order locations(definitions.locations.size());
    Order processes(definitions.location_groups.size());
    for (const Group& group : definitions.groups) {
        if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_MPI) {
            for (const std::uint64_t member : group.members) {
                locations.place(member);
                processes.place(member == undefined64 ? member : definitions.locations.rows.at(member).group.id);
            }
        }
    }
    std::vector<std::uint32_t> creators;
    for (const LocationGroup& group : definitions.location_groups) {
        creators.push_back(group.creator.id);
    }

    Renumbering renumbering;
    bool moves = false;
    const auto adopt = [&](Kind kind, const std::vector<std::uint32_t>& order) {
        if (!std::is_sorted(order.begin(), order.end())) {
            renumbering.set_order(kind, order, order.size());
            moves = true;
        }
    };
    adopt(Kind::system_tree_node, give_one_root(definitions));
    adopt(Kind::location, std::move(locations).complete());
    adopt(Kind::location_group, parents_first(std::move(processes).complete(), creators));
    adopt(Kind::group, lists_before_their_groups(definitions.groups));
    if (moves) {
        renumber(definitions, renumbering);
    }
    return renumbering;
}

} // namespace froom::unify
