#pragma once

#include "analysis/survey.hpp"
#include "froom/steps.hpp"
#include "parallel/shuffle.hpp"

namespace froom::operators::connecting {

/// A call of the send region or of the receive region.
struct Endpoint {
    /// Equal values have equal keys, whatever their width.
    Value key;
    /// When a send is entered, or a receive is left.
    Ticks time = 0;
    bool receives = false;
    InputIndex input{};
    /// The event before which the message's end goes.
    EventPlace place;
    /// Those who share it never talk to each other: a process, or a thread if there is only one process.
    std::uint64_t party = 0;
    /// How many sends of its location were left before it.
    std::uint64_t number = 0;
    /// What the I/O operations inside the call have moved.
    std::uint64_t bytes = 0;

    [[nodiscard]] auto turn() const { return std::tie(key.type, key.bits, time, receives, place); }
    friend bool operator<(const Endpoint& a, const Endpoint& b) { return a.turn() < b.turn(); }
};

/// Collective: delivers all endpoints to `endpoints`, those of one key to one rank. Calls that lack the key are
/// counted in the findings. If the step has no key, each rank gets a stretch of time with an equal share.
void find_endpoints(Context context, const Connect& step, analysis::Survey& survey,
                    parallel::Shuffle<Endpoint>& endpoints);

} // namespace froom::operators::connecting
