#include "analysis/communicators.hpp"

#include <numeric>

namespace froom::analysis {

/// Resolves each group once, however many communicators name it.
class Communicators::Builder {
public:
    Builder(Communicators& built, const Table<Group>& groups)
        : built_(built), groups_(groups), roster_of_group_(groups.size()) {
        built_.rosters_.push_back({});
        for (std::size_t id = 0; id < groups.size(); ++id) {
            const Group& group = groups.rows[id];
            if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !group.members.empty()) {
                everyone_.emplace(group.paradigm, Ref<Group>(id));
            }
        }
    }

    Side side(Ref<Group> ref) {
        const Group* group = groups_.find(ref);
        if (group == nullptr) {
            return {};
        }
        if (group->type == OTF2_GROUP_TYPE_COMM_SELF) {
            return {everyone(*group), 0, true};
        }
        if (group->has_global_ranks()) {
            return {group->members.empty() ? everyone(*group) : roster(ref), everyone(*group)};
        }
        return {roster(ref), roster(ref)};
    }

private:
    std::uint32_t everyone(const Group& group) {
        const auto found = everyone_.find(group.paradigm);
        return found == everyone_.end() ? 0 : roster(found->second);
    }

    std::uint32_t roster(Ref<Group> ref) {
        if (roster_of_group_[ref.id] == 0) {
            roster_of_group_[ref.id] = add_roster(locations_of(groups_[ref]));
        }
        return roster_of_group_[ref.id];
    }

    std::vector<Ref<Location>> locations_of(const Group& group) {
        std::vector<Ref<Location>> locations;
        if (group.type == OTF2_GROUP_TYPE_COMM_GROUP) {
            const std::uint32_t position = everyone(group);
            const Roster all = built_.rosters_[position];
            for (const std::uint64_t member : group.members) {
                locations.push_back(member < all.size ? built_.by_rank_[all.begin + member] : Ref<Location>());
            }
        } else if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS || group.type == OTF2_GROUP_TYPE_LOCATIONS) {
            locations = std::vector<Ref<Location>>(group.members.begin(), group.members.end());
        }
        return locations;
    }

    std::uint32_t add_roster(const std::vector<Ref<Location>>& locations) {
        built_.rosters_.push_back({built_.by_rank_.size(), locations.size()});
        std::vector<std::uint32_t> ranks(locations.size());
        std::iota(ranks.begin(), ranks.end(), 0);
        std::sort(ranks.begin(), ranks.end(), [&](std::uint32_t a, std::uint32_t b) {
            return std::tuple(built_.process_of(locations[a]), locations[a], a) <
                   std::tuple(built_.process_of(locations[b]), locations[b], b);
        });
        for (std::size_t at = 0; at < locations.size(); ++at) {
            built_.by_rank_.push_back(locations[at]);
            built_.by_process_.push_back(ranks[at]);
        }
        return static_cast<std::uint32_t>(built_.rosters_.size() - 1);
    }

    Communicators& built_;
    const Table<Group>& groups_;
    std::map<OTF2_Paradigm, Ref<Group>> everyone_; // the COMM_LOCATIONS groups
    std::vector<std::uint32_t> roster_of_group_;   // 0 until it is needed
};

Communicators::Communicators(const Definitions& definitions) {
    for (const Location& location : definitions.locations) {
        processes_.push_back(location.group);
    }
    for (const LocationGroup& group : definitions.location_groups) {
        creators_.push_back(group.creator);
    }
    for (const RmaWin& window : definitions.windows) {
        windows_.push_back(window.comm);
    }
    Builder builder(*this, definitions.groups);
    for (const Comm& comm : definitions.comms) {
        comms_.push_back({builder.side(comm.group), builder.side(comm.other_group), comm.is_inter});
    }
}

Communicators Communicators::share(parallel::World& world, const Trace& trace) {
    Communicators all(trace.definitions);
    share_arrays(world, all.comms_, all.rosters_, all.by_rank_, all.by_process_, all.processes_, all.creators_,
                 all.windows_);
    return all;
}

Ref<LocationGroup> Communicators::process_of(Ref<Location> location) const {
    return location.id < processes_.size() ? processes_[location.id] : Ref<LocationGroup>();
}

std::uint32_t Communicators::rank_in(const Side& side, Ref<Location> self) const {
    const Roster roster = rosters_[side.members];
    const std::span ranks = by_process_.all().subspan(roster.begin, roster.size);
    const auto key = [&](std::uint32_t rank) {
        return std::pair(process_of(by_rank_[roster.begin + rank]), by_rank_[roster.begin + rank]);
    };
    const auto first_from = [&](Ref<LocationGroup> process, Ref<Location> location) {
        const auto found = std::partition_point(
            ranks.begin(), ranks.end(), [&](std::uint32_t rank) { return key(rank) < std::pair(process, location); });
        return found != ranks.end() && key(*found).first == process ? *found : undefined32;
    };
    const Ref<LocationGroup> process = process_of(self);
    if (const std::uint32_t own = first_from(process, self); own != undefined32 && key(own).second == self) {
        return own;
    }
    if (process.id >= creators_.size()) {
        return undefined32;
    }
    const std::uint32_t sibling = first_from(process, Ref<Location>(0));
    const Ref<LocationGroup> creator = creators_[process.id];
    return sibling != undefined32 || !creator.defined() ? sibling : first_from(creator, Ref<Location>(0));
}

Ref<Location> Communicators::member_in(const Side& side, Ref<Location> self) const {
    const std::uint32_t rank = rank_in(side, self);
    return rank == undefined32 ? Ref<Location>() : by_rank_[rosters_[side.members].begin + rank];
}

std::pair<Ref<Location>, Communicators::Side> Communicators::standpoint(Ref<Comm> comm, Ref<Location> self) const {
    const Sides& sides = comms_[comm.id];
    const Ref<Location> here = member_in(sides.own, self);
    const Ref<Location> member = sides.own.is_self && !here.defined() ? self : here;
    if (!sides.is_inter) {
        return {member, sides.own};
    }
    const Ref<Location> there = member_in(sides.other, self);
    // A COMM_SELF side stands for whoever is not on the other one.
    if (there.defined() && !sides.other.is_self && (sides.own.is_self || !member.defined() || there == self)) {
        return {there, sides.own};
    }
    if (member.defined()) {
        return {member, sides.other};
    }
    return sides.other.is_self ? std::pair(there.defined() ? there : self, sides.own) : std::pair(member, Side());
}

Ref<Location> Communicators::peer(Ref<Comm> comm, Ref<Location> self, std::uint64_t rank) const {
    if (comm.id >= comms_.size()) {
        return {};
    }
    const Sides& sides = comms_[comm.id];
    if (!sides.is_inter && sides.own.is_self) {
        return rank == 0 ? member_for(comm, self) : Ref<Location>();
    }
    const Roster roster = rosters_[(sides.is_inter ? standpoint(comm, self).second : sides.own).ranks];
    return rank < roster.size ? by_rank_[roster.begin + rank] : Ref<Location>();
}

Ref<Location> Communicators::member_for(Ref<Comm> comm, Ref<Location> self) const {
    return comm.id < comms_.size() ? standpoint(comm, self).first : Ref<Location>();
}

Communicators::Membership Communicators::membership(Ref<Comm> comm, Ref<Location> self) const {
    if (comm.id >= comms_.size()) {
        return {};
    }
    const auto& [own, other, is_inter] = comms_[comm.id];
    const auto size_of = [&](const Side& side) {
        return side.is_self ? 1U : static_cast<std::uint32_t>(rosters_[side.members].size);
    };
    const auto [member, remote] = standpoint(comm, self);
    const bool is_other = is_inter && remote.members == own.members && remote.is_self == own.is_self;
    const Side& side = is_other ? other : own;
    return {member, side.is_self ? 0 : rank_in(side, self), size_of(own) + (is_inter ? size_of(other) : 0),
            static_cast<std::uint8_t>(is_inter ? (is_other ? 2 : 1) : 0)};
}

Ref<Comm> Communicators::comm_of(const Event& event) const {
    const Ref<RmaWin> window = event.ref<RmaWin>();
    return window.id < windows_.size() ? windows_[window.id] : event.ref<Comm>();
}

} // namespace froom::analysis
