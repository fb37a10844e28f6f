#pragma once

#include "analysis/diagnosis/entry_store.hpp"
#include "model/definitions.hpp"

#include <array>
#include <map>

namespace froom::analysis::diagnosing {

/// How this rank's locations spent their time between any two cuts, in scratch space. Sums over 64, 4,096 and more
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
    static constexpr std::size_t level_count = 4;
    static constexpr unsigned level_bits = 6;
    static constexpr std::uint64_t fan_out = 1U << level_bits;

    struct Cut {
        Ticks time = 0;
        Ticks waited_before = 0;
    };
    struct Level {
        Tally open;
        /// Where each block begins in `entries`, and one more.
        io::ScratchArray<std::uint64_t> starts;
        EntryStore entries;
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

    io::ScratchArray<Cut> cuts_;
    std::array<Level, level_count> levels_;
    std::map<Ref<Location>, Extent> extents_;
    Extent* open_ = nullptr;
    Cut latest_;
};

} // namespace froom::analysis::diagnosing
