#pragma once

// Finds a loop in which something happens only now and then. Folding shows it as an outer loop around a few steps, or
// not at all.

#include "analysis/loops/folding.hpp"
#include "analysis/loops/numbers.hpp"

#include <optional>

namespace froom::analysis::loops {

/// An extra that comes more often is taken for the rest of an outer loop, as after the stages of a Runge-Kutta step.
inline constexpr std::uint64_t fewest_steps_between_extras = 5;

/// Symbols that only some steps have.
struct Extra {
    /// How many of the step's own symbols precede it.
    std::uint64_t offset = 0;
    /// One of its occurrences.
    std::uint64_t begin = 0;
    std::uint64_t length = 0;
    /// From 0.
    Numbers steps;
};

struct TimeSteps {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t count = 0;
    /// For each symbol of a step, a position that has it.
    std::vector<std::uint64_t> step;
    /// By offset. No step has two at one offset.
    std::vector<Extra> extras;
};

/// The ways to read a sequence of `size` symbols with the outermost `loops` as steps with extras, those with the most
/// steps first.
std::vector<TimeSteps> find_time_steps(const Sequence& sequence, std::uint64_t size, const std::vector<Repeat>& loops);

} // namespace froom::analysis::loops
