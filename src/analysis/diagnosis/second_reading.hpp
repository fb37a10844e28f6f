#pragma once

#include "analysis/diagnosis/cue.hpp"
#include "analysis/diagnosis/profile_log.hpp"

#include <unordered_map>

namespace froom::analysis::diagnosing {

/// A wait with a known cause.
struct Wait {
    std::uint32_t waiter = 0;
    std::uint32_t cause = 0;
    /// Where a helper of the waiter did the waiting, these are the two helpers.
    std::uint32_t helper = undefined32;
    std::uint32_t helpers_cause = undefined32;
    std::uint32_t lead_in = 0;
    std::uint32_t causes_lead_in = 0;
    /// When the two last met.
    Ticks since = 0;
    Ticks start = 0;
    Ticks end = 0;
    /// The waiting that counts, and the time for which the waiter itself did nothing else.
    Ticks cost = 0;
    Ticks blocked = 0;
};

/// Follows the call paths, takes the waiting out of their time, and logs the rest between the cues.
///
/// A slot is twice a path, and one more for waiting of unknown cause in it.
class SecondReading final : public StackObserver<SecondReading> {
public:
    SecondReading(const Survey& survey, const Setting& setting, Cues& cues, Detail detail);

    void begin(const Stream& stream) override;
    void run(std::span<const RegionEvent> run, const EventPlace& place) override;
    void end(const EventPlace& place) override;

    /// The mark has the call's path in its lower half, and in the upper the path that gets its time.
    void opened(OpenCall& call) {
        const std::uint64_t caller = stack.caller().mark;
        const std::uint64_t path = paths_.child(caller & parent_mask_, call.region);
        if (path == facts_.size()) [[unlikely]] {
            add_path(caller & parent_mask_, call.region);
        }
        call.mark = (facts_[path].labels ? caller >> 32U : path) << 32U | path;
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) {
        spend(static_cast<std::uint32_t>(call.mark >> 32U), from, to);
    }
    void outside(Ticks from, Ticks to) { spend(0, from, to); }
    void closed(const OpenCall& /*call*/, Ticks /*end*/, Ending ending) { flaws_.closed(ending); }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { flaws_.stray(); }

    /// Collective, once, after the reading. Gives the root the tree of all call paths.
    void unite(std::vector<CallPaths::Node>& callpaths);

    // After `unite`.
    [[nodiscard]] Site site(Ref<Location> location, std::uint64_t slot) const {
        return {location, path_ids_[slot / 2], paths_[slot / 2].region};
    }
    [[nodiscard]] std::size_t slots() const { return 2 * facts_.size(); }
    /// What a slot is compared with on other locations.
    struct Likeness {
        /// The same on every rank. A worker's paths begin at its parallel region, and each step of a profiler has paths
        /// of its own, so neither tells two apart.
        std::uint32_t peer_slot = 0;
        /// The same for all paths that end in one region.
        std::uint32_t region_slot = 0;
    };
    [[nodiscard]] Likeness likeness(std::uint64_t slot) const { return likenesses_[slot]; }
    [[nodiscard]] bool has_paths() const { return parent_mask_ != 0; }
    [[nodiscard]] std::size_t peer_slots() const { return peer_slots_; }

    ProfileLog log;
    io::ScratchArray<Wait> waits;
    std::vector<WaitSum> sums;
    /// The locations that wait other than for their master.
    std::vector<Ref<Location>> waiters;
    Findings findings;

private:
    struct PathFacts {
        /// In `peer_paths_`.
        std::uint32_t peer = 0;
        /// It is an annotation, whose time is its caller's.
        bool labels = false;
    };
    struct OpenWait {
        Cue cue;
        Ticks since = 0;
        Ticks blocked = 0;
        std::uint32_t path = 0;
    };

    void spend(std::uint32_t path, Ticks from, Ticks to) {
        if (to < quiet_until_) [[likely]] {
            log.add(std::uint64_t{path} * 2, to - from);
        } else {
            spend_among_cues(path, {from, to});
        }
    }
    void spend_among_cues(std::uint32_t path, Span whole);
    [[nodiscard]] bool blocks(const OpenWait& wait, std::uint32_t path, Span whole) const;
    [[nodiscard]] Ticks next_cue() const;
    void pass_cues(Ticks until);
    void take(const Cue& cue);
    void close(const OpenWait& wait);
    void add_path(std::uint64_t parent, Ref<Region> region);

    const Trace& trace_;
    const Setting& setting_;
    Cues& cues_;
    CallPaths paths_;
    CallPaths peer_paths_;
    std::uint64_t parent_mask_;
    std::vector<PathFacts> facts_{1};
    std::vector<std::uint32_t> path_ids_;
    std::vector<Likeness> likenesses_;
    /// By region: the mark of all its calls, if that does not depend on the caller, and else 0.
    std::vector<std::uint64_t> marks_;
    std::size_t peer_slots_ = 0;
    CallFlaws flaws_;

    const Stream* stream_ = nullptr;
    std::uint32_t ranks_in_run_ = 0;
    std::vector<OpenWait> open_;
    Ticks quiet_until_ = 0;
    std::optional<Ticks> first_event_;
    Ticks met_all_ = 0;
    std::unordered_map<std::uint32_t, Ticks> met_location_;
    std::unordered_map<std::uint32_t, Ticks> met_comm_;
    std::map<std::pair<std::uint32_t, WaitKind>, std::pair<std::uint64_t, Ticks>> totals_;
};

} // namespace froom::analysis::diagnosing
