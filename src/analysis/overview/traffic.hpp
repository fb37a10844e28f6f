#pragma once

#include "analysis/communicators.hpp"
#include "analysis/overview/frame.hpp"
#include "analysis/topology/topology.hpp"

#include <unordered_map>

namespace froom::analysis::overview {

/// Counts who sends to whom, within each section and between the hosts. The sends alone tell that, so no message is
/// paired. A section's parties are its ranks or, if it has none, its processes.
class Traffic {
public:
    using Link = topology::Link;
    struct Volume {
        std::uint64_t messages = 0;
        std::uint64_t bytes = 0;

        void operator+=(const Volume& other) {
            messages += other.messages;
            bytes += other.bytes;
        }
    };
    struct Matrix {
        /// How many parties send to another, or receive from one.
        std::size_t linked = 0;
        std::uint64_t collectives = 0;
        /// Messages to another section, or to nobody known.
        std::uint64_t elsewhere = 0;
        /// How many parties make a block.
        std::uint32_t block = 1;
        std::map<Link, Volume> blocks;
        std::vector<std::string> topology;
        /// A location of each party.
        std::vector<Ref<Location>> parties;
        FROOM_FIELDS(linked, collectives, elsewhere, block, blocks, topology, parties)
    };
    /// What two hosts exchange in either direction, by slice.
    struct Edge {
        std::vector<Volume> slices;
        FROOM_FIELDS(slices)

        void merge(const Edge& other);
        [[nodiscard]] Volume total() const;
    };
    struct Result {
        /// By section.
        std::map<std::uint32_t, Matrix> matrices;
        /// The heaviest, of `edge_count`.
        std::vector<std::pair<Link, Edge>> edges;
        std::uint64_t edge_count = 0;
    };

    /// Collective. The frame must outlive this.
    Traffic(const Survey& survey, const Frame& frame);

    void begin(Ref<Location> location) { location_ = location; }
    /// An MpiSend or MpiIsend of the current location.
    void add_send(const Event& event);
    void add_collective() { ++collectives_; }
    void end();

    /// Collective, once: on the root.
    Result finish(parallel::World& world);

private:
    struct Seating {
        /// Collective.
        Seating(parallel::World& world, const Definitions& definitions, const Frame& frame);

        struct Seat {
            std::uint32_t section = 0;
            std::uint32_t party = undefined32;
            std::uint32_t host = undefined32;
            Ref<LocationGroup> process;
        };
        struct Size {
            std::uint32_t parties = 0;
            std::uint64_t locations = 0;
        };
        parallel::SharedArray<Seat> seats;     ///< by location
        std::vector<Size> sizes;               ///< by section
        std::vector<Ref<Comm>> comms_of_flows; ///< ascending
        /// Only on the root, by section.
        std::vector<std::vector<Ref<Location>>> parties;
    };
    /// What the locations of one section send.
    struct Sent {
        /// By block of senders and block of receivers.
        std::map<Link, Volume> blocks;
        /// To another section, or to nobody known.
        Volume elsewhere;
        std::uint64_t collectives = 0;
        /// The links are given up when they are too many for any topology but all-to-all. That one shows in `reach`:
        /// 0 for a party without links, else 1 + the most other parties to which one of its locations sends.
        std::vector<Link> links;
        std::uint64_t link_count = 0;
        std::vector<std::uint32_t> reach;
        FROOM_FIELDS(blocks, elsewhere, collectives, links, link_count, reach)

        void merge(const Sent& other);
    };
    /// The current location's sends to one rank of one communicator.
    struct Route {
        Ref<Location> from;
        Ref<Location> to;
        /// Null unless it leads to another host.
        Edge* edge = nullptr;
        Volume volume;
    };

    Route route_to(Ref<Comm> comm, std::uint64_t rank);
    [[nodiscard]] std::uint32_t block_size(std::uint32_t section) const;
    [[nodiscard]] std::uint64_t most_links(std::uint32_t section) const;
    void add_links(std::uint32_t section, std::vector<Link> links);
    void finish_edges(parallel::World& world, Result& result);

    const Frame& frame_;
    Communicators communicators_;
    Seating seating_;
    std::map<std::uint32_t, Sent> sent_;
    std::map<Link, Edge> edges_;
    Ref<Location> location_;
    std::unordered_map<std::uint64_t, Route> routes_; // by communicator and receiver
    std::uint64_t collectives_ = 0;
};

} // namespace froom::analysis::overview
