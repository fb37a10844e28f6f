#pragma once

#include "operators/common/links.hpp"
#include "operators/common/verdicts.hpp"
#include "parallel/shuffle.hpp"

namespace froom::operators::cutting {

/// The memory for sorting what is much rarer than messages.
inline constexpr std::size_t small_sort = std::size_t{2} << 20U;

/// One location's part in a collective operation or a thread team.
struct Attendance {
    Bond bond{};
    /// Whether the window holds enough of this part.
    bool kept = false;
    /// A communicator, or a window for an RMA collective.
    std::uint32_t owner = 0;
    /// The member for which the location acts.
    Ref<Location> member;
    Ticks start = 0;
    EventPlace opener;
    /// The position of the fork that made the team.
    std::uint64_t fork = undefined64;

    [[nodiscard]] auto series() const { return std::tuple(bond, owner, member.id); }
    friend bool operator<(const Attendance& a, const Attendance& b) {
        return std::tuple(a.series(), a.start, a.opener) < std::tuple(b.series(), b.start, b.opener);
    }
};

/// Finds the parts that belong together. All members of a communicator go through its collectives, or teams, in one
/// order, so the n-th of one member is the n-th of all.
class Gatherings {
public:
    explicit Gatherings(parallel::World& world) : world_(world), parts_(world, small_sort) {}

    void add(const Attendance& part) { parts_.add(world_.owner_of(part.member.id), part); }

    /// Collective, once: calls `condemn`, on some rank, for each kept part of a gathering that has lost another.
    void find_broken(const std::function<void(const Attendance&)>& condemn);

private:
    parallel::World& world_;
    parallel::Shuffle<Attendance> parts_;
};

} // namespace froom::operators::cutting
