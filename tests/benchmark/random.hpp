#pragma once

#include <cstdint>
#include <random>

namespace benchmark {

/// The same numbers on every platform, which the standard's distributions do not promise.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed * multiplier) {}

    /// `bound` is at most 2^32.
    std::uint64_t below(std::uint64_t bound) { return (engine_() >> 32U) * bound >> 32U; }
    /// Favours small numbers, as a program favours a few of its functions.
    std::uint64_t mostly_small(std::uint64_t bound) { return below(below(below(bound) + 1) + 1); }

private:
    // Knuth's constants. Unlike a Mersenne twister, this engine costs nothing to seed for each location.
    static constexpr std::uint64_t multiplier = 6364136223846793005U;
    std::linear_congruential_engine<std::uint64_t, multiplier, 1442695040888963407U, 0> engine_;
};

} // namespace benchmark
