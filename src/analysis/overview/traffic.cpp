#include "analysis/overview/traffic.hpp"

#include "analysis/overview/meet.hpp"

namespace froom::analysis::overview {

Traffic::Seating::Seating(parallel::World& world, const Definitions& definitions, const Frame& frame)
    : sizes(frame.sections.count()), parties(sizes.size()) {
    const JobLayout& job = frame.job;
    using Key = std::pair<std::uint32_t, std::uint32_t>; // the run, and the rank or process
    const auto key_of = [&](const Standing& standing) {
        const std::uint32_t process = standing.role == LocationRole::metrics ? undefined32 : standing.process.id;
        return Key(standing.run, job.runs[standing.run].ranks > 1 ? standing.rank : process);
    };
    std::map<Key, Ref<Location>> firsts;
    for (std::size_t id = 0; id < job.locations.size(); ++id) {
        if (const Key key = key_of(job.locations[id]); key.second != undefined32) {
            firsts.try_emplace(key, id);
        }
    }
    std::map<Key, std::uint32_t> numbers;
    for (const auto& [key, location] : firsts) {
        const std::uint32_t section = frame.sections.of(job[location]);
        numbers[key] = sizes[section].parties++;
        parties[section].push_back(location);
    }
    for (const Standing& standing : job.locations) {
        const auto number = numbers.find(key_of(standing));
        seats.push_back({frame.sections.of(standing), number == numbers.end() ? undefined32 : number->second,
                         frame.hosts.of_location[seats.size()], standing.process});
        ++sizes[frame.sections.of(standing)].locations;
    }
    for (std::size_t id = 0; id < definitions.comms.size(); ++id) {
        if (carries_flows(definitions, Ref<Comm>(id))) {
            comms_of_flows.emplace_back(id);
        }
    }
    seats.share(world);
    std::tie(sizes, comms_of_flows) = world.broadcast(std::pair(std::move(sizes), std::move(comms_of_flows)));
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
    for (std::size_t party = 0; party < other.reach.size(); ++party) {
        reach[party] = std::max(reach[party], other.reach[party]);
    }
}

void Traffic::Edge::merge(const Edge& other) {
    for (std::size_t slice = 0; slice < slices.size(); ++slice) {
        slices[slice] += other.slices[slice];
    }
}

Traffic::Volume Traffic::Edge::total() const {
    Volume sum;
    for (const Volume& slice : slices) {
        sum += slice;
    }
    return sum;
}

Traffic::Traffic(const Survey& survey, const Frame& frame)
    : frame_(frame), communicators_(Communicators::share(survey.world, survey.trace)),
      seating_(survey.world, survey.trace.definitions, frame) {}

/// All matrices together have a quarter of a million cells at most.
std::uint32_t Traffic::block_size(std::uint32_t section) const {
    std::uint32_t most_blocks = 256;
    while (frame_.sections.count() * most_blocks * most_blocks > std::size_t{1} << 18U) {
        most_blocks /= 2;
    }
    return std::max((seating_.sizes[section].parties + most_blocks - 1) / most_blocks, 1U);
}

std::uint64_t Traffic::most_links(std::uint32_t section) const {
    return 32 * seating_.sizes[section].locations + (std::uint64_t{1} << 20U) / frame_.sections.count();
}

Traffic::Route Traffic::route_to(Ref<Comm> comm, std::uint64_t rank) {
    Route route{communicators_.member_for(comm, location_), communicators_.peer(comm, location_, rank), nullptr, {}};
    const std::uint32_t here = seating_.seats[location_.id].host;
    const std::uint32_t there = route.to.defined() ? seating_.seats[route.to.id].host : undefined32;
    if (here != there && here != undefined32 && there != undefined32) {
        route.edge = &edges_[{std::min(here, there), std::max(here, there)}];
        route.edge->slices.resize(frame_.hosts.slices().count());
    }
    return route;
}

void Traffic::add_send(const Event& event) {
    const auto [entry, is_new] = routes_.try_emplace(event[Field::communicator] << 32U | event[Field::receiver]);
    Route& route = entry->second;
    if (is_new) {
        route = route_to(event.ref<Comm>(), event[Field::receiver]);
    }
    const Volume volume{1, event[Field::msg_length] == undefined64 ? 0 : event[Field::msg_length]};
    route.volume += volume;
    if (route.edge != nullptr) {
        route.edge->slices[frame_.hosts.slices().within(frame_.axis(event.time))] += volume;
    }
}

void Traffic::end() {
    const std::uint32_t section = seating_.seats[location_.id].section;
    const auto seat_of = [&](Ref<Location> member) {
        const bool is_here = member.defined() && seating_.seats[member.id].section == section;
        return is_here ? seating_.seats[member.id] : Seating::Seat();
    };
    if (collectives_ != 0) {
        sent_[section].collectives += std::exchange(collectives_, 0);
    }
    const std::uint32_t block = block_size(section);
    std::vector<Link> links;
    for (const auto& [key, route] : std::exchange(routes_, {})) {
        const Seating::Seat from = seat_of(route.from);
        const Seating::Seat to = seat_of(route.to);
        const auto& flows = seating_.comms_of_flows;
        if (from.process.defined() && from.process == to.process &&
            std::binary_search(flows.begin(), flows.end(), Ref<Comm>(key >> 32U))) {
            continue;
        }
        if (from.party == undefined32 || to.party == undefined32) {
            sent_[section].elsewhere += route.volume;
            continue;
        }
        sent_[section].blocks[{from.party / block, to.party / block}] += route.volume;
        if (from.party != to.party) {
            links.emplace_back(from.party, to.party);
        }
    }
    if (!links.empty()) {
        add_links(section, std::move(links));
    }
}

void Traffic::add_links(std::uint32_t section, std::vector<Link> links) {
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
    Sent& sent = sent_[section];
    sent.reach.resize(seating_.sizes[section].parties);
    for (const auto& [from, to] : links) {
        sent.reach[from] = std::max(sent.reach[from], static_cast<std::uint32_t>(links.size() + 1));
        sent.reach[to] = std::max(sent.reach[to], 1U);
    }
    sent.link_count += links.size();
    if (sent.link_count <= most_links(section)) {
        sent.links.insert(sent.links.end(), links.begin(), links.end());
    } else {
        sent.links = std::vector<Link>();
    }
}

void Traffic::finish_edges(parallel::World& world, Result& result) {
    constexpr std::size_t most_values = 60'000;
    using Edges = std::vector<std::pair<Link, Edge>>;
    const auto keep_heaviest = [&](Edges& edges) {
        std::vector<std::tuple<std::uint64_t, std::uint64_t, Link, std::size_t>> order;
        for (const auto& [link, edge] : edges) {
            const Volume total = edge.total();
            order.emplace_back(~total.bytes, ~total.messages, link, order.size());
        }
        std::sort(order.begin(), order.end());
        Edges kept;
        for (std::size_t at = 0; at < std::min(order.size(), most_values / frame_.hosts.slices().count()); ++at) {
            kept.push_back(std::move(edges[std::get<3>(order[at])]));
        }
        return kept;
    };
    auto own = meet(world, std::move(edges_), [](const Link& link) { return link.first + link.second; });
    result.edge_count = world.sum(own.size());
    Edges edges(std::make_move_iterator(own.begin()), std::make_move_iterator(own.end()));
    edges = world.concatenate(keep_heaviest(edges));
    result.edges = keep_heaviest(edges);
}

Traffic::Result Traffic::finish(parallel::World& world) {
    constexpr std::size_t fewest_for_a_shape = 3;
    std::map<std::uint32_t, Matrix> matrices;
    for (auto& [section, sent] : meet(world, std::move(sent_), std::identity())) {
        const auto with_reach = [&all = sent.reach](std::size_t reach) {
            return static_cast<std::size_t>(std::count(all.begin(), all.end(), reach));
        };
        const std::size_t linked = sent.reach.size() - with_reach(0);
        Matrix& matrix = matrices[section] = {
            linked, sent.collectives, sent.elsewhere.messages, block_size(section), std::move(sent.blocks), {}, {}};
        if (linked < fewest_for_a_shape) {
            continue;
        }
        if (sent.link_count <= most_links(section)) {
            matrix.topology = topology::topology_names(sent.links);
        } else if (with_reach(linked) == linked) {
            matrix.topology = {"all-to-all"};
        }
    }
    Result result{world.collect(std::move(matrices)), {}, 0};
    for (auto& [section, matrix] : result.matrices) {
        matrix.parties = std::move(seating_.parties[section]);
    }
    finish_edges(world, result);
    return result;
}

} // namespace froom::analysis::overview
