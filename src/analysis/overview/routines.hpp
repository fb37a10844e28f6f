#pragma once

#include "model/definitions.hpp"

namespace froom::analysis::overview {

/// What a location is doing: all regions of one name, since some tracers define a region anew for each process.
using Routine = std::uint32_t;
inline constexpr Routine no_call = 0;
inline constexpr Routine undefined_region = 1;

enum class State : std::uint8_t { working, in_mpi, idle };
inline constexpr std::size_t state_count = 3;

struct Routines {
    Routines() = default;
    explicit Routines(const Definitions& definitions);

    [[nodiscard]] Routine of(Ref<Region> region) const {
        return region.id < of_region.size() ? of_region[region.id] : undefined_region;
    }

    std::vector<Routine> of_region;
    /// By routine.
    std::vector<State> states;
    std::vector<Ref<String>> names;
    FROOM_FIELDS(of_region, states, names)
};

} // namespace froom::analysis::overview
