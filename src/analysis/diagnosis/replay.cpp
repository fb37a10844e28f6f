#include "analysis/diagnosis/replay.hpp"

#include <queue>

namespace froom::analysis::diagnosing {
namespace {

/// What must be added to a location's time outside MPI to give its ideal time, in both scopes.
struct Delay {
    std::int64_t whole = 0;
    std::int64_t main = 0;
};

class IdealClock {
public:
    explicit IdealClock(const LocationFacts& facts)
        : now_{0, -static_cast<std::int64_t>(facts.init_leave.outside_mpi)} {}

    /// From the end of the call that is entered at `entered`.
    void hold_back(Ticks entered, Delay least) {
        if (least.whole > now_.whole || least.main > now_.main) {
            coming_.push({entered, least});
        }
        // Memory stays fixed, at the price of holding a location back early once this many messages are under way.
        if (constexpr std::size_t most = 1U << 16U; coming_.size() > most) {
            take();
        }
    }

    Delay before(Ticks time) {
        while (!coming_.empty() && coming_.top().entered < time) {
            take();
        }
        return now_;
    }

private:
    struct Coming {
        Ticks entered = 0;
        Delay least;

        friend bool operator<(const Coming& a, const Coming& b) { return a.entered > b.entered; }
    };

    void take() {
        now_ = {std::max(now_.whole, coming_.top().least.whole), std::max(now_.main, coming_.top().least.main)};
        coming_.pop();
    }

    Delay now_;
    std::priority_queue<Coming> coming_;
};

} // namespace

std::vector<Replay::Ideal> Replay::finish(const std::vector<LocationFacts>& locations, const JobLayout& layout) {
    edges_.deliver();
    std::vector<IdealClock> clocks(locations.begin(), locations.end());
    while (const auto edge = edges_.next()) {
        if (layout.locations[edge->cause].run == layout.locations[edge->waiter].run) {
            const Delay cause = clocks[edge->cause].before(edge->time);
            const auto lead = static_cast<std::int64_t>(edge->cause_outside_mpi - edge->waiter_outside_mpi);
            clocks[edge->waiter].hold_back(edge->waiter_entered, {cause.whole + lead, cause.main + lead});
        }
    }
    std::vector<Ideal> ends;
    for (std::size_t id = 0; id < locations.size(); ++id) {
        const Delay delay = clocks[id].before(undefined64);
        const Milestone& finalize = locations[id].finalize_enter;
        ends.push_back({locations[id].outside_mpi + static_cast<Ticks>(delay.whole),
                        finalize.reached() ? finalize.outside_mpi + static_cast<Ticks>(delay.main) : 0});
    }
    return ends;
}

} // namespace froom::analysis::diagnosing
