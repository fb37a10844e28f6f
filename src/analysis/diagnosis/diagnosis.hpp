#pragma once

// Why a job is slow: who waits, who is to blame, the critical path, and the efficiency of each run.

#include "analysis/call_paths.hpp"
#include "analysis/clocks/repair.hpp"
#include "analysis/diagnosis/resources.hpp"
#include "model/activity.hpp"
#include "model/job_layout.hpp"

namespace froom::analysis {

/// Where one call waits for several things, the earlier kind takes the time that both would claim.
enum class WaitKind : std::uint8_t {
    late_sender,
    late_receiver,
    barrier,
    all_to_all,
    late_broadcast,
    early_reduce,
    early_scan,
    finalize,
    thread_barrier,
    device,  ///< the host waits for a GPU
    unknown, ///< in a call whose messages could not be paired
};
inline constexpr std::size_t wait_kind_count = 11;
/// As the enumerator is spelt.
std::string_view name_of(WaitKind kind);

/// A call path on a location. Outside all regions, `path` is 0 and `region` UNDEFINED.
struct Site {
    Ref<Location> location;
    std::uint32_t path = 0;
    Ref<Region> region;
};

struct WaitSum {
    Site site;
    WaitKind kind{};
    std::uint64_t count = 0;
    Ticks time = 0;
};

/// A site's part of the blame, or of the critical path.
struct Share {
    Site site;
    /// In ticks.
    double time = 0;
    /// The stretch of the location that gave the most.
    Span worst;
};

/// The POP factors, from 0 to 1.
struct Factors {
    double parallel = 1;
    double load_balance = 1;
    double communication = 1;
};

struct Efficiency {
    Ticks length = 0;
    Factors overall;
    /// The thread with the most useful time.
    Ref<Location> busiest;
    /// The two factors of `communication`. They are missing where dependencies are, so that no replay would be true.
    std::optional<double> serialization;
    std::optional<double> transfer;
    /// Of a run with both MPI and OpenMP.
    std::optional<Factors> mpi;
    std::optional<Factors> openmp;
};

/// The time that a run's locations spent in a region itself, less their waiting.
struct RegionLoad {
    Ref<Region> region;
    Ticks total = 0;
    /// On the location that has the most.
    Ticks most = 0;
    Ref<Location> busiest;
    /// How many locations have any.
    std::uint32_t locations = 0;
};

struct RunDiagnosis {
    /// Empty if the run has no calls, as a power series.
    Span span;
    /// The threads that share its work: the first of each process and those of OpenMP teams, or else all workers.
    std::uint32_t threads = 0;
    /// The lifetimes of those threads and of all other locations that wait, added up. Waiting is a share of this.
    Ticks time = 0;
    /// Missing without such threads, and `main` also without MPI_Init and MPI_Finalize.
    std::optional<Efficiency> whole;
    std::optional<Efficiency> main;
    /// By region.
    std::vector<RegionLoad> regions;
    /// Its workers come and go, and each may run several tasks at once. The efficiency knows of neither.
    bool has_executors = false;
};

struct PathStretch {
    Ref<Location> location;
    Span span;
};

/// All times are ticks of the trace. It names what it refers to, so it is of use without the trace.
struct Diagnosis {
    Ticks resolution = 1;
    JobLayout layout;
    RegionKinds kinds;
    std::vector<std::string> region_names;
    /// Short, and unique within the run: "rank 2", "rank 2, OMP thread 1" or "Executor 3".
    std::vector<std::string> location_names;
    std::vector<CallPaths::Node> callpaths;

    /// As `layout.runs`.
    std::vector<RunDiagnosis> runs;
    /// These three are sorted by location and path. All waiting but the `unknown` is blamed. Where the trail ends in
    /// unknown waiting, that is on nobody: a last share, with no location.
    std::vector<WaitSum> waits;
    std::vector<Share> blame;
    std::vector<Share> critical_path;
    /// Where the critical path runs, from its start. Stretches that together take less than 1/2048 of the job are
    /// joined, on the location of the longest.
    std::vector<PathStretch> route;
    Resources resources;
    /// A run has several threads, and nothing says how they depend on each other. The critical path then says little.
    bool lacks_dependencies = false;
    /// Whole sentences on what was repaired, and on what could not be analysed and why.
    std::vector<std::string> caveats;
    /// How its times differ from those of the trace.
    ClockRepair repair;

    /// "(outside all regions)" for UNDEFINED.
    [[nodiscard]] std::string_view name_of(Ref<Region> region) const;
    [[nodiscard]] double seconds(double ticks) const { return ticks / static_cast<double>(resolution); }
    /// From the first run's start to the last one's end.
    [[nodiscard]] Span span() const;
};

class Observer;

/// A program may have far more call paths than regions, and memory follows their number. With `regions`, each region is
/// one path. The sums by region are the same either way.
enum class Detail : std::uint8_t { regions, call_paths };

/// Collective; the result is the root's. It reads the trace twice, and repairs a copy's clocks first where they
/// contradict the messages. `guests` share its first reading, which is of the trace as it is.
Diagnosis diagnose(const Context& context, const Trace& trace, Detail detail = Detail::regions,
                   const std::vector<Observer*>& guests = {});

} // namespace froom::analysis
