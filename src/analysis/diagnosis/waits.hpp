#pragma once

#include "analysis/diagnosis/cue.hpp"
#include "analysis/diagnosis/replay.hpp"

namespace froom::analysis::diagnosing {

struct PairingCounts {
    std::uint64_t messages = 0;
    std::uint64_t instances = 0;
    std::uint64_t unmatched = 0;
    /// Collectives that lack some of their members.
    std::uint64_t partial = 0;
    /// What ended before its cause began.
    std::uint64_t violations = 0;
    std::uint64_t one_sided = 0;
};

/// The rules of waiting: turns paired operations into cues, and into the edges of the replay.
class WaitFinder final : public SyncListener {
public:
    WaitFinder(const Setting& setting, Cues& cues, Replay& replay)
        : setting_(setting), cues_(cues), replay_(replay), claims_(setting.world) {}

    bool operation(const Operation& operation) override;
    void message(const Operation* send, const Operation* receive, const Operation* probe) override;
    void instance(std::span<const Operation> parts) override;

    /// Collective, once, after the pairing: divides each call among the things that it waited for.
    void settle(const FirstReading& reading);

    /// This rank's.
    PairingCounts counts;

private:
    /// A call may have waited until `until`.
    struct Claim {
        EventPlace place;
        Ticks until = undefined64;
        Ticks cause_outside_mpi = 0;
        std::uint32_t cause = undefined32;
        Ref<Comm> comm;
        WaitKind kind = WaitKind::unknown;

        friend bool operator<(const Claim& a, const Claim& b) {
            return std::tie(a.place.location, a.place.position) < std::tie(b.place.location, b.place.position);
        }
    };

    void claim(const End& waiter, WaitKind kind, const End& cause, Ticks until, Ref<Comm> comm);
    void claim_unknown(const End& waiter);
    void flow(const Operation& send, const Operation& receive);
    void team(std::span<const Operation> parts);
    void replay(std::span<const Operation> parts);
    void wait_in_collective(const Operation& waiter, const Operation& cause, const Operation& culprit);
    void settle_call(const LocationFacts& facts, const BlockingCall& call, std::uint64_t end);

    const Setting& setting_;
    Cues& cues_;
    Replay& replay_;
    Mail<Claim> claims_;
};

} // namespace froom::analysis::diagnosing
