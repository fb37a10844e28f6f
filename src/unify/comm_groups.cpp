#include "unify/comm_groups.hpp"

#include "model/translation.hpp"

#include <set>
#include <unordered_map>

namespace froom::unify {
namespace {

class GroupNormaliser {
public:
    explicit GroupNormaliser(Definitions& definitions) : definitions_(definitions), groups_(definitions.groups.rows) {
        find_lists();
        for (std::size_t id = 0; id < groups_.size(); ++id) {
            if (groups_[id].type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
                join_list(id);
            }
        }
        for (std::size_t id = 0; id < groups_.size(); ++id) {
            if (groups_[id].type == OTF2_GROUP_TYPE_COMM_GROUP) {
                move_members(id);
            }
        }
        for (Comm& comm : definitions_.comms) {
            comm.group = own_group(comm.group);
            comm.other_group = own_group(comm.other_group);
        }
    }

    std::vector<GlobalRanks> global_ranks() {
        std::vector<GlobalRanks> found;
        for (std::uint32_t id = 0; id < definitions_.comms.size(); ++id) {
            add_if_global(found, Kind::comm, id, Ref<Comm>(id));
        }
        for (std::uint32_t id = 0; id < definitions_.windows.size(); ++id) {
            add_if_global(found, Kind::rma_win, id, definitions_.windows.rows[id].comm);
        }
        for (CartCoordinate& coordinate : definitions_.coordinates) {
            const CartTopology* topology = definitions_.topologies.find(coordinate.owner);
            const Comm* comm = topology == nullptr ? nullptr : definitions_.comms.find(topology->comm);
            coordinate.rank += comm != nullptr && is_global(comm->group) ? shift_of(comm->group) : 0;
        }
        return found;
    }

    std::uint64_t dangling = 0;

private:
    /// One paradigm's first COMM_LOCATIONS group, which takes the members of the others.
    struct Joined {
        std::size_t group = 0;
        std::unordered_map<std::uint64_t, std::uint64_t> position_of; // filled once there is a second group
    };

    /// A COMM_GROUP counts in the latest list before it that has members, or else in the first after it.
    void find_lists() {
        std::map<OTF2_Paradigm, std::size_t> current;
        const auto is_list = [](const Group& group) {
            return group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !group.members.empty();
        };
        for (std::size_t id = 0; id < groups_.size(); ++id) {
            if (is_list(groups_[id])) {
                current.emplace(groups_[id].paradigm, id);
            }
        }
        list_of_.assign(groups_.size(), undefined64);
        for (std::size_t id = 0; id < groups_.size(); ++id) {
            if (is_list(groups_[id])) {
                current[groups_[id].paradigm] = id;
            } else if (const auto list = current.find(groups_[id].paradigm); list != current.end()) {
                list_of_[id] = list->second;
                if (groups_[id].has_global_ranks()) {
                    counted_in_events_.insert(list->second);
                }
            }
        }
    }

    void join_list(std::size_t id) {
        Joined& joined = joined_.try_emplace(groups_[id].paradigm, Joined{id, {}}).first->second;
        auto& all = groups_[joined.group].members;
        auto& positions = positions_[id];
        for (std::uint64_t at = joined.position_of.empty() && id != joined.group ? 0 : all.size(); at < all.size();
             ++at) {
            joined.position_of.emplace(all[at], at);
        }
        // Ranks in events can only be shifted, so a list in which they count stays in one piece.
        const bool whole = counted_in_events_.contains(id);
        for (const std::uint64_t location : std::exchange(groups_[id].members, {})) {
            const bool known = id != joined.group && !joined.position_of.emplace(location, all.size()).second;
            positions.push_back(known && !whole ? joined.position_of[location] : all.size());
            if (!known || whole) {
                all.push_back(location);
            }
        }
    }

    void move_members(std::size_t id) {
        const auto& positions = positions_[list_of_[id]];
        for (std::uint64_t& member : groups_[id].members) {
            dangling += member >= positions.size() && member != undefined64 ? 1U : 0U;
            member = member < positions.size() ? positions[member] : undefined64;
        }
    }

    Ref<Group> own_group(Ref<Group> named) {
        if (!named.defined() || groups_[named.id].type != OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            return named;
        }
        const auto [made, fresh] = own_groups_.try_emplace(named.id, groups_.size());
        if (fresh) {
            const Group& list = groups_[named.id];
            definitions_.groups.add(
                {list.name, OTF2_GROUP_TYPE_COMM_GROUP, list.paradigm, OTF2_GROUP_FLAG_NONE, positions_[named.id]});
        }
        return Ref<Group>(made->second);
    }

    [[nodiscard]] bool is_global(Ref<Group> group) const {
        return group.defined() && groups_[group.id].has_global_ranks();
    }

    std::uint32_t shift_of(Ref<Group> group) {
        const auto& positions = positions_[list_of_[group.id]];
        return positions.empty() ? 0 : static_cast<std::uint32_t>(positions.front());
    }

    void add_if_global(std::vector<GlobalRanks>& found, Kind kind, std::uint32_t position, Ref<Comm> ref) {
        const Comm* comm = definitions_.comms.find(ref);
        if (comm == nullptr || (!is_global(comm->group) && !is_global(comm->other_group))) {
            return;
        }
        const Ref<Group> group = is_global(comm->group) ? comm->group : comm->other_group;
        found.push_back({kind, position, groups_[group.id].paradigm, shift_of(group), {}});
        if (comm->is_inter && is_global(comm->group) != is_global(comm->other_group)) {
            found.back().exempt = locations_beside(groups_[group.id]);
        }
    }

    /// The locations of all processes that have a member in the group.
    std::vector<std::uint64_t> locations_beside(const Group& group) {
        std::set<Ref<LocationGroup>> processes;
        for (const std::uint64_t member : group.members) {
            if (member != undefined64) {
                const std::uint64_t location = groups_[joined_.at(group.paradigm).group].members[member];
                processes.insert(location == undefined64 ? Ref<LocationGroup>()
                                                         : definitions_.locations.rows[location].group);
            }
        }
        std::vector<std::uint64_t> locations;
        for (std::size_t id = 0; id < definitions_.locations.size(); ++id) {
            if (processes.contains(definitions_.locations.rows[id].group)) {
                locations.push_back(id);
            }
        }
        return locations;
    }

    Definitions& definitions_;
    std::vector<Group>& groups_;
    std::vector<std::size_t> list_of_;
    std::set<std::size_t> counted_in_events_;
    std::map<OTF2_Paradigm, Joined> joined_;
    /// For each list, where its members now are.
    std::map<std::size_t, std::vector<std::uint64_t>> positions_;
    std::map<std::uint32_t, std::size_t> own_groups_;
};

} // namespace

std::vector<GlobalRanks> normalise_comm_groups(Definitions& definitions, const std::string& label, Findings& findings) {
    GroupNormaliser normaliser(definitions);
    findings.count(Severity::warning, label, dangling_references, normaliser.dangling);
    return normaliser.global_ranks();
}

} // namespace froom::unify
