#pragma once

#include "io/scratch.hpp"
#include "model/definitions.hpp"

#include <array>
#include <map>

namespace froom::analysis::diagnosing {

/// Time by slot, which can be listed and cleared at the cost of the slots that have any.
class Tally {
public:
    struct Entry {
        Ticks time = 0;
        std::uint64_t slot = 0;
    };

    void reserve(std::size_t slots) { times_.resize(std::max(times_.size(), slots)); }
    /// The time is not 0.
    void add(std::uint64_t slot, Ticks time) {
        if (times_[slot] == 0) [[unlikely]] {
            used_.push_back(static_cast<std::uint32_t>(slot));
        }
        times_[slot] += time;
    }
    /// Takes up to `time` from a slot, and returns how much that was. Nothing may be added until the next `drain`.
    Ticks take(std::uint64_t slot, Ticks time) {
        const Ticks taken = std::min(time, times_[slot]);
        times_[slot] -= taken;
        return taken;
    }
    /// Visits the entries in the order of their first time, and clears them.
    template <class Visit>
    void drain(Visit visit) {
        for (const std::uint32_t slot : used_) {
            visit(Entry{std::exchange(times_[slot], 0), slot});
        }
        used_.clear();
    }

private:
    std::vector<Ticks> times_;
    std::vector<std::uint32_t> used_;
};

/// How this rank's locations spent their time between any two cuts, in scratch space. Sums over 16, 256 and more
/// stretches are kept too, so a long interval costs little more than a short one.
class ProfileLog {
public:
    /// The cuts that an interval was rounded down to.
    struct Interval {
        Ticks from = 0;
        /// The waiting that ended strictly between them.
        Ticks waited = 0;
        /// The time before the location's first event.
        Ticks absent = 0;
    };

    void begin(Ref<Location> location);
    void reserve(std::size_t slots);
    void add(std::uint64_t slot, Ticks time) { levels_[0].open.add(slot, time); }
    /// Does nothing unless the time is after the latest cut's.
    void cut(Ticks time);
    /// For a wait that ends at the latest cut.
    void add_waited(Ticks time) { latest_.waited_before += time; }
    void end(Ticks first_event) {
        open_->first_event = first_event;
        cut(undefined64);
    }

    /// Adds the location's time between two cuts to `into`.
    Interval sum(Ref<Location> location, Span between, Tally& into);

private:
    static constexpr std::size_t level_count = 5;
    static constexpr unsigned level_bits = 4;

    struct Cut {
        Ticks time = 0;
        Ticks waited_before = 0;
    };
    struct Level {
        Tally open;
        /// Where each block begins in `entries`, and one more.
        io::ScratchArray<std::uint64_t> starts{std::size_t{2} << 20U};
        io::ScratchArray<Tally::Entry> entries{std::size_t{4} << 20U};
    };
    struct Extent {
        std::uint64_t first_cut = 0;
        std::uint64_t cuts = 0;
        std::array<std::uint64_t, level_count> first_block{};
        Ticks first_event = 0;
        /// Questions come nearly in order.
        std::uint64_t hint = 0;
    };

    /// The last cut that is not after `time`.
    std::uint64_t find(const Extent& extent, std::uint64_t near, Ticks time) const;

    io::ScratchArray<Cut> cuts_{std::size_t{4} << 20U};
    std::array<Level, level_count> levels_;
    std::map<Ref<Location>, Extent> extents_;
    Extent* open_ = nullptr;
    Cut latest_;
};

} // namespace froom::analysis::diagnosing
