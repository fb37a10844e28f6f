#pragma once

#include "analysis/communicators.hpp"
#include "analysis/overview/layout.hpp"
#include "analysis/topology/topology.hpp"

#include <unordered_map>

namespace froom::analysis::overview {

/// Counts who sends to whom within each lane. The sends alone tell that, so no message is paired.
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
        std::uint32_t ranks = 0;
        /// How many ranks send to another, or receive from one.
        std::size_t linked = 0;
        std::uint64_t collectives = 0;
        /// Messages to another lane, or to nobody known.
        std::uint64_t elsewhere = 0;
        /// How many ranks make a block.
        std::uint32_t block = 1;
        std::map<Link, Volume> blocks;
        std::vector<std::string> topology;
    };
    /// By lane.
    using Matrices = std::map<std::uint32_t, Matrix>;

    /// Collective.
    Traffic(parallel::World& world, const Trace& trace, const Lanes& lanes);

    /// An MpiSend or MpiIsend of the current location.
    void add_send(const Event& event) {
        const std::uint64_t bytes = event[Field::msg_length];
        sends_[event[Field::communicator] << 32U | event[Field::receiver]] += {1, bytes == undefined64 ? 0 : bytes};
    }
    void add_collective() { ++collectives_; }
    /// After the events of each location.
    void end(Ref<Location> location);

    /// Collective, once: each matrix, on one of the ranks.
    Matrices finish(parallel::World& world);

private:
    /// A lane's ranks are its MPI ranks or, if it has none, its locations.
    struct Seating {
        Seating() = default;
        Seating(const Definitions& definitions, const Lanes& lanes);

        struct Seat {
            std::uint32_t lane = 0;
            std::uint32_t rank = undefined32;
        };
        struct Size {
            std::uint32_t ranks = 0;
            std::uint64_t locations = 0;
        };
        std::vector<Seat> seats; ///< by location
        std::vector<Size> sizes; ///< by lane
        FROOM_FIELDS(seats, sizes)
    };
    /// What the locations of one lane send.
    struct Sent {
        /// By block of senders and block of receivers.
        std::map<Link, Volume> blocks;
        /// To another lane, or to nobody known.
        Volume elsewhere;
        std::uint64_t collectives = 0;
        /// The links are given up when they are too many for any topology but all-to-all. That one shows in `reach`:
        /// 0 for a rank without links, else 1 + the most other ranks to which one of its locations sends.
        std::vector<Link> links;
        std::uint64_t link_count = 0;
        std::vector<std::uint32_t> reach;
        FROOM_FIELDS(blocks, elsewhere, collectives, links, link_count, reach)

        void merge(const Sent& other);
    };

    [[nodiscard]] std::uint32_t block_size(std::uint32_t lane) const;
    [[nodiscard]] std::uint64_t most_links(std::uint32_t lane) const;
    void add_links(std::uint32_t lane, std::vector<Link> links);

    const Lanes& lanes_;
    Communicators communicators_;
    Seating seating_;
    std::map<std::uint32_t, Sent> sent_;
    std::unordered_map<std::uint64_t, Volume> sends_; // of the current location, by communicator and receiver
    std::uint64_t collectives_ = 0;
};

} // namespace froom::analysis::overview
