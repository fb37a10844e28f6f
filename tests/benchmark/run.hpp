#pragma once

// The program whose trace is generated: MPI ranks that repeat one step. Each computes through a random call tree,
// samples two counters, passes a message round a ring, and joins an allreduce.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace benchmark {

struct Shape {
    std::uint32_t inputs = 1;
    std::uint32_t locations = 1;
    /// The mean for a location, in whole steps of `events_per_step`.
    std::uint64_t events = 0;
    std::uint32_t regions = 0;
    /// The share of the regions that no other input has.
    double own_regions = 0;
    /// Location i computes in proportion to (i + 1) ^ -skew.
    double skew = 0;
};

inline constexpr std::uint64_t events_per_step = 100;
/// What is left of a step beside its own region, the counters and MPI.
inline constexpr std::uint64_t calls_per_step = 43;

/// These come first among the regions, and the functions follow.
enum FixedRegion : std::uint32_t { main_region, step_region, mpi_send, mpi_recv, mpi_allreduce, fixed_regions };
inline constexpr std::array counter_names{"PAPI_TOT_CYC", "PAPI_TOT_INS"};

/// One input. The inputs follow each other on one timer, as the steps of a job do.
struct Run {
    Run(const Shape& shape, std::uint32_t input);

    [[nodiscard]] std::uint64_t length() const { return steps * period; }
    [[nodiscard]] std::uint32_t ranks() const { return static_cast<std::uint32_t>(calls.size()); }
    [[nodiscard]] std::uint64_t events(std::uint32_t rank) const {
        return steps * (events_per_step - 2 * calls_per_step + 2 * calls[rank]);
    }

    std::uint32_t index;
    std::uint32_t regions;
    std::uint32_t own_regions;
    std::uint64_t steps;
    /// By rank: the function calls in a step.
    std::vector<std::uint64_t> calls;
    std::uint64_t period = 0;
    std::uint64_t start = 0;
    std::uint64_t rate = 0;
    std::uint64_t definition_chunk_size = 0;
};

/// Writes `folder/traces.otf2` and all that belongs to it.
void write_archive(const Run& run, const std::string& folder);
/// Writes `stem.evt` and `stem.def`.
void write_location_files(const Run& run, std::uint32_t rank, const std::string& stem);

} // namespace benchmark
