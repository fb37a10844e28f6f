#include "operators/select/roster.hpp"

namespace froom::operators::selecting {

Roster::Roster(parallel::World& world, Choice chosen, Trace& trace)
    : chosen_(world, std::move(chosen)), communicators_(analysis::Communicators::share(world, trace)) {
    Definitions& definitions = trace.definitions;
    const auto of_groups = close_up(definitions.groups);
    const auto in_events = [&](Ref<Group> group) { return group.defined() ? of_groups[group.id].second : undefined32; };
    for (const Comm& comm : definitions.comms) {
        comms_.push_back({in_events(comm.group), in_events(comm.other_group), comm.is_inter});
    }
    for (CartCoordinate& coordinate : definitions.coordinates) {
        const CartTopology* topology = definitions.topologies.find(coordinate.owner);
        const Comm* comm = topology == nullptr ? nullptr : definitions.comms.find(topology->comm);
        if (comm != nullptr && comm->group.defined()) {
            coordinate.rank = static_cast<std::uint32_t>(new_rank(of_groups[comm->group.id].first, coordinate.rank));
        }
    }
    std::erase_if(definitions.coordinates.rows, [](const CartCoordinate& row) { return row.rank == undefined32; });
    share_arrays(world, members_, numberings_, comms_);
    torn_ = world.broadcast(torn_);
}

std::uint32_t Roster::add_numbering(const std::vector<std::uint64_t>& locations) {
    numberings_.push_back({members_.size(), locations.size()});
    std::uint32_t next = 0;
    for (const std::uint64_t location : locations) {
        members_.push_back({location, dropped(location) ? undefined32 : next++});
    }
    return static_cast<std::uint32_t>(numberings_.size() - 1);
}

std::span<const Roster::Member> Roster::members_of(std::uint32_t numbering) const {
    const auto [begin, size] = numbering == undefined32 ? Numbering() : numberings_[numbering];
    return members_.all().subspan(begin, size);
}

std::vector<std::pair<std::uint32_t, std::uint32_t>> Roster::close_up(Table<Group>& groups) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> of_groups;
    std::map<OTF2_Paradigm, std::uint32_t> everyone;
    for (Group& group : groups) {
        auto& [own, in_events] = of_groups.emplace_back(undefined32, undefined32);
        if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS || group.type == OTF2_GROUP_TYPE_LOCATIONS) {
            in_events = own = add_numbering(group.members);
            if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
                everyone.emplace(group.paradigm, own);
            }
            std::erase_if(group.members, [&](std::uint64_t location) { return dropped(location); });
        } else if (group.type == OTF2_GROUP_TYPE_COMM_GROUP && everyone.contains(group.paradigm)) {
            const std::uint32_t all = everyone[group.paradigm];
            std::vector<std::uint64_t> locations;
            for (std::uint64_t& member : group.members) {
                locations.push_back(member < members_of(all).size() ? members_of(all)[member].location : undefined64);
                member = new_rank(all, member);
            }
            std::erase(group.members, undefined32);
            own = add_numbering(locations);
            in_events = group.has_global_ranks() ? all : own;
            note_torn(members_of(own), group.paradigm);
        }
    }
    return of_groups;
}

void Roster::note_torn(std::span<const Member> members, OTF2_Paradigm paradigm) {
    const auto gone =
        std::count_if(members.begin(), members.end(), [](const Member& one) { return one.new_rank == undefined32; });
    if (gone == 0 || gone == std::ssize(members)) {
        return;
    }
    if (paradigm == OTF2_PARADIGM_MPI) {
        torn_.add(EventType::MpiSend);
    } else if (paradigm == OTF2_PARADIGM_OPENMP) {
        torn_ = torn_ | EventTypes{EventType::ThreadTeamBegin, EventType::ThreadAcquireLock};
    } else if (paradigm == OTF2_PARADIGM_PTHREAD) {
        torn_ = torn_ | EventTypes{EventType::ThreadBegin, EventType::ThreadAcquireLock};
    }
}

std::uint64_t Roster::new_rank(std::uint32_t numbering, std::uint64_t rank) const {
    const std::span members = members_of(numbering);
    return rank < members.size() ? members[rank].new_rank : rank;
}

bool Roster::keeps(Ref<Location> self, const Event& event) const {
    const Ref<Comm> comm = communicators_.comm_of(event);
    if (!comm.defined()) {
        return true;
    }
    const std::uint8_t slot = event.spec().rank_slot;
    const bool has_peer = slot != EventSpec::absent && !event.has(Field::root);
    return !dropped(communicators_.member_for(comm, self).id) &&
           !(has_peer && dropped(communicators_.peer(comm, self, event.fields[slot]).id));
}

void Roster::shift(Ref<Location> self, Event& event) const {
    const Ref<Comm> comm = communicators_.comm_of(event);
    if (comm.id >= comms_.size()) {
        return;
    }
    std::uint64_t& rank = event.fields[event.spec().rank_slot];
    const Sides& sides = comms_[comm.id];
    if (!sides.is_inter) {
        rank = new_rank(sides.own, rank);
        return;
    }
    const Ref<Location> peer = communicators_.peer(comm, self, rank);
    for (const std::uint32_t side : {sides.own, sides.other}) {
        if (rank < members_of(side).size() && members_of(side)[rank].location == peer.id) {
            rank = new_rank(side, rank);
            return;
        }
    }
}

} // namespace froom::operators::selecting
