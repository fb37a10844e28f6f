#include "analysis/overview/traffic.hpp"

#include "analysis/overview/meet.hpp"

namespace froom::analysis::overview {

Traffic::Seating::Seating(const Definitions& definitions, const Lanes& lanes) : sizes(lanes.count()) {
    for (const Location& location : definitions.locations) {
        seats.push_back({lanes.of(location.input)});
        ++sizes.at(seats.back().lane).locations;
    }
    for (const Group& group : definitions.groups) {
        if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_MPI) {
            for (const std::uint64_t member : group.members) {
                if (member < seats.size() && seats[member].rank == undefined32) {
                    seats[member].rank = sizes[seats[member].lane].ranks++;
                }
            }
        }
    }
    const std::vector<Size> with_mpi = sizes;
    for (Seat& seat : seats) {
        if (with_mpi[seat.lane].ranks == 0) {
            seat.rank = sizes[seat.lane].ranks++;
        }
    }
}

void Traffic::Sent::merge(const Sent& other) {
    for (const auto& [block, volume] : other.blocks) {
        blocks[block] += volume;
    }
    elsewhere += other.elsewhere;
    collectives += other.collectives;
    links.insert(links.end(), other.links.begin(), other.links.end());
    link_count += other.link_count;
    reach.resize(std::max(reach.size(), other.reach.size()));
    for (std::size_t rank = 0; rank < other.reach.size(); ++rank) {
        reach[rank] = std::max(reach[rank], other.reach[rank]);
    }
}

Traffic::Traffic(parallel::World& world, const Trace& trace, const Lanes& lanes)
    : lanes_(lanes), communicators_(Communicators::share(world, trace)),
      seating_(world.broadcast(Seating(trace.definitions, lanes))) {}

std::uint32_t Traffic::block_size(std::uint32_t lane) const {
    const std::uint32_t most_blocks = lanes_.count() <= 16 ? 256 : 64;
    return std::max((seating_.sizes[lane].ranks + most_blocks - 1) / most_blocks, 1U);
}

std::uint64_t Traffic::most_links(std::uint32_t lane) const {
    return 32 * seating_.sizes[lane].locations + (std::uint64_t{1} << 20U) / lanes_.count();
}

void Traffic::end(Ref<Location> location) {
    if (sends_.empty() && collectives_ == 0) {
        return;
    }
    const std::uint32_t lane = seating_.seats[location.id].lane;
    const auto rank_of = [&](Ref<Location> member) {
        return member.defined() && seating_.seats[member.id].lane == lane ? seating_.seats[member.id].rank
                                                                          : undefined32;
    };
    Sent& sent = sent_[lane];
    sent.collectives += std::exchange(collectives_, 0);
    const std::uint32_t block = block_size(lane);
    std::vector<Link> links;
    for (const auto& [key, volume] : std::exchange(sends_, {})) {
        const Ref<Comm> comm(key >> 32U);
        const std::uint32_t from = rank_of(communicators_.member_for(comm, location));
        const std::uint32_t to = rank_of(communicators_.peer(comm, location, key & undefined32));
        if (from == undefined32 || to == undefined32) {
            sent.elsewhere += volume;
            continue;
        }
        sent.blocks[{from / block, to / block}] += volume;
        if (from != to) {
            links.emplace_back(from, to);
        }
    }
    add_links(lane, std::move(links));
}

void Traffic::add_links(std::uint32_t lane, std::vector<Link> links) {
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
    Sent& sent = sent_[lane];
    sent.reach.resize(seating_.sizes[lane].ranks);
    for (const auto& [from, to] : links) {
        sent.reach[from] = std::max(sent.reach[from], static_cast<std::uint32_t>(links.size() + 1));
        sent.reach[to] = std::max(sent.reach[to], 1U);
    }
    sent.link_count += links.size();
    if (sent.link_count <= most_links(lane)) {
        sent.links.insert(sent.links.end(), links.begin(), links.end());
    } else {
        sent.links = std::vector<Link>();
    }
}

Traffic::Matrices Traffic::finish(parallel::World& world) {
    Matrices matrices;
    for (auto& [lane, sent] : meet(world, std::move(sent_), std::identity())) {
        const auto with_reach = [&all = sent.reach](std::size_t reach) {
            return static_cast<std::size_t>(std::count(all.begin(), all.end(), reach));
        };
        const std::size_t linked = sent.reach.size() - with_reach(0);
        Matrix& matrix = matrices[lane] = {seating_.sizes[lane].ranks, linked,           sent.collectives,
                                           sent.elsewhere.messages,    block_size(lane), std::move(sent.blocks)};
        if (sent.link_count <= most_links(lane)) {
            matrix.topology = topology::topology_names(sent.links);
        } else if (with_reach(linked) == linked) {
            matrix.topology = {"all-to-all"};
        }
    }
    return matrices;
}

} // namespace froom::analysis::overview
