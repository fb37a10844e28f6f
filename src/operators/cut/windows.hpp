#pragma once

#include "analysis/context.hpp"
#include "froom/steps.hpp"
#include "parallel/shared_array.hpp"

namespace froom::operators {

/// What a cut keeps of one location. The positions part events of one time.
struct Window : Span {
    std::uint64_t first_event = 0;
    std::uint64_t end_event = undefined64;

    [[nodiscard]] bool follows(Ticks time, std::uint64_t position) const {
        return time < first || position < first_event;
    }
    [[nodiscard]] bool precedes(Ticks time, std::uint64_t position) const {
        return time > last || position >= end_event;
    }
};

/// The same on every rank.
struct Windows {
    /// It holds all others.
    Window common;
    /// By location; empty if all have the common one.
    parallel::SharedArray<Window> own;
    /// False once events have been inserted.
    bool positions_hold = true;

    [[nodiscard]] Window operator[](std::uint64_t location) const {
        const Window& window = location < own.size() ? own[location] : common;
        return positions_hold ? window : Window{{window.first, window.last}};
    }
};

/// The first and the last iteration that a cut keeps. Throws UsageError.
std::pair<std::uint64_t, std::uint64_t> iterations_of(const Cut& step);

/// Collective: where those lie. The other locations of a rank take the times of the one that runs the loop, and all
/// else the times that span its run's ranks.
Windows iteration_windows(Context context, const Cut& step, const Trace& trace);

} // namespace froom::operators
