#pragma once

#include "model/call_stack.hpp"

namespace froom::operators::filtering {

/// The most events that `add_past_enclosed_calls` takes at once.
inline constexpr std::size_t longest_enclosing_run = 256;

/// Gives the stack the first events of a run, without the calls that begin and end among them, which would leave it as
/// it is. Returns their number: it stops at a Leave of any other call.
///
/// It takes no branch on the type of an event, which the processor cannot foresee. So it calls `step(event, at, enter)`
/// for Enters too. For a Leave, `enter` is the index of its Enter, and else at most `at`.
template <class Listener, class Step>
std::size_t add_past_enclosed_calls(CallStack& stack, std::span<const RegionEvent> run, const EventPlace& place,
                                    Listener& listener, Step step) {
    std::array<std::uint32_t, longest_enclosing_run + 1> open; // only what is written below is read
    open[0] = 0;
    std::size_t depth = 0;
    std::size_t at = 0;
    for (const std::size_t end = std::min(run.size(), longest_enclosing_run); at < end; ++at) {
        const RegionEvent event = run[at];
        const std::uint32_t enter = open[depth];
        const std::uint32_t differs = (run[enter].region ^ event.region) | (depth == 0 ? 1U : 0U);
        if (differs * event.leaves() != 0) {
            break;
        }
        step(event, at, enter);
        open[depth + 1] = static_cast<std::uint32_t>(at);
        depth += 1 - 2 * std::size_t{event.leaves()};
    }
    for (const std::uint32_t enter : std::span(open).subspan(1, depth)) {
        stack.add(run.subspan(enter, 1), place.at(place.position + enter), listener);
    }
    return at;
}

} // namespace froom::operators::filtering
