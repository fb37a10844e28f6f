#pragma once

#include "analysis/diagnosis/first_reading.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis::diagnosing {

/// Replays the dependencies on a network that costs nothing. The recorded times give their order, so there is one
/// sweep, whatever cycles they form.
class Replay {
public:
    /// A call that cannot end before another has begun.
    struct Edge {
        /// The cause has passed all calls that it entered before this.
        Ticks time = 0;
        Ticks waiter_entered = 0;
        Ticks cause_outside_mpi = 0;
        Ticks waiter_outside_mpi = 0;
        std::uint32_t cause = 0;
        std::uint32_t waiter = 0;

        [[nodiscard]] Ticks bucket() const { return time; }
        friend auto operator<=>(const Edge&, const Edge&) = default;
        friend bool operator<(const Edge& a, const Edge& b) {
            return a.time != b.time ? a.time < b.time : (a <=> b) < 0;
        }
    };
    /// When a location would end, from the start of its run and from the end of MPI_Init to MPI_Finalize.
    struct Ideal {
        Ticks whole = 0;
        Ticks main = 0;
    };

    explicit Replay(parallel::World& world) : edges_(world) {}

    void add(const Edge& edge) { edges_.add(0, edge); }
    /// Collective, once. Both lists are the root's, by location.
    std::vector<Ideal> finish(const std::vector<LocationFacts>& locations, const JobLayout& layout);

private:
    parallel::Shuffle<Edge> edges_;
};

} // namespace froom::analysis::diagnosing
