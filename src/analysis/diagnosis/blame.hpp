#pragma once

#include "analysis/diagnosis/second_reading.hpp"

namespace froom::analysis::diagnosing {

/// A wait, once its cause has been compared with the waiter.
struct Link {
    Wait wait;
    /// How much longer the cause worked, summed over its call paths, and how long it waited itself.
    Ticks excess = 0;
    Ticks waited = 0;
    /// Where the cause's reader keeps the excess by call path.
    std::uint64_t first_entry = 0;
    std::uint32_t entries = 0;

    /// The latest first.
    [[nodiscard]] Ticks bucket() const { return ~wait.end; }
    friend bool operator<(const Link& a, const Link& b) {
        return std::tie(b.wait.end, a.wait.waiter, a.wait.start, a.wait.cause, a.wait.helper, a.wait.cost) <
               std::tie(a.wait.end, b.wait.waiter, b.wait.start, b.wait.cause, b.wait.helper, b.wait.cost);
    }
};

/// Divides each wait among what its cause did for longer than the waiter since the two last met, and passes the share
/// of the cause's own waits on to their causes.
///
/// Blame passes only to waits that ended earlier. So one sweep from the end of the trace does it, and no cycle matters.
/// `visit` sees that sweep on the root: the links that end at one time, time after time.
///
/// Collective. Returns this rank's shares.
std::vector<Share> assign_blame(const Setting& setting, SecondReading& reading, const Trace& trace,
                                const std::function<void(std::span<const Link>)>& visit);

} // namespace froom::analysis::diagnosing
