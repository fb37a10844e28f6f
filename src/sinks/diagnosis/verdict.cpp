#include "sinks/diagnosis/diagnosis_output.hpp"

#include "analysis/diagnosis/setting.hpp"
#include "sinks/diagnosis/phrases.hpp"
#include "sinks/diagnosis/resources_output.hpp"

#include <fmt/core.h>

#include <map>

namespace froom::sinks {
namespace {

using analysis::Diagnosis;
using analysis::Digest;

/// Below this share of the time, waiting is not why a job is slow.
constexpr double notable_waiting = 0.05;
constexpr double notable_transfer = 0.2;

/// "93% of that is caused by compute on rank 2"
std::string main_cause(const Diagnosis& diagnosis, const Digest& digest, double whole) {
    const analysis::RegionShare& cause = digest.causes.front();
    analysis::RegionShare named = cause;
    if (cause.locations.front().time >= 0.5 * cause.time &&
        (cause.locations.size() == 1 || cause.locations.front().time >= 2 * cause.locations[1].time)) {
        named.locations.resize(1);
        named.time = named.locations.front().time;
    }
    return fmt::format("{} of that is caused by {}", percent_of(named.time, whole), region_and_place(diagnosis, named));
}

std::string waiting_sentence(const Diagnosis& diagnosis, const Digest& digest) {
    const std::string opening =
        fmt::format("{} of the time is spent waiting", percent_of(std::min(digest.waiting, digest.time), digest.time));
    if (digest.causes.empty() || digest.blamed < 0.01 * digest.waiting) {
        return opening + ", and the trace does not tell for what.";
    }
    if (digest.blamed < 0.9 * digest.waiting) {
        return fmt::format("{}. The trace tells the cause of {} of it, and {}.", opening,
                           percent_of(digest.blamed, digest.waiting), main_cause(diagnosis, digest, digest.blamed));
    }
    if (const analysis::RegionShare& largest = digest.causes.front(); largest.time < 0.2 * digest.waiting) {
        return fmt::format("{}, mostly {}. Many regions cause that; the largest, with {}, is {}.", opening,
                           phrase_for(digest.kinds.front().kind), percent_of(largest.time, digest.waiting),
                           region_and_place(diagnosis, largest));
    }
    return fmt::format("{}, and {}.", opening, main_cause(diagnosis, digest, digest.waiting));
}

/// A slow network or library shows as time in MPI that is no waiting for a partner.
std::string transfer_sentence(const Diagnosis& diagnosis, const Digest& digest) {
    std::map<Ref<Region>, double> times;
    double in_mpi = 0;
    for (const analysis::RunDiagnosis& run : diagnosis.runs) {
        for (const analysis::RegionLoad& load : run.regions) {
            if (analysis::diagnosing::RegionFacts{diagnosis.kinds[load.region]}.is_mpi()) {
                times[load.region] += static_cast<double>(load.total);
                in_mpi += static_cast<double>(load.total);
            }
        }
    }
    if (in_mpi < notable_transfer * digest.time || in_mpi < 0.5 * digest.waiting) {
        return "";
    }
    const auto most =
        std::max_element(times.begin(), times.end(), [](auto& a, auto& b) { return a.second < b.second; });
    return fmt::format(" Another {} goes to MPI calls that are not seen to wait for a partner, {} of that in {}.",
                       percent_of(std::min(in_mpi, digest.time - std::min(digest.time, digest.waiting)), digest.time),
                       percent_of(most->second, in_mpi), brief_name(diagnosis.name_of(most->first)));
}

/// Threads without work do not wait, and waiting may be of unknown cause. Then only the balance shows the fault.
std::string balance_sentence(const Diagnosis& diagnosis) {
    const auto largest = std::max_element(diagnosis.runs.begin(), diagnosis.runs.end(),
                                          [](auto& a, auto& b) { return a.time < b.time; });
    const auto& efficiency = largest->main ? largest->main : largest->whole;
    // Where even the busiest thread hardly works, its lead is no fault.
    if (!efficiency || largest->has_executors || efficiency->overall.load_balance > 0.8 ||
        efficiency->overall.communication < 0.25) {
        return "";
    }
    // Nothing says that processes without ranks share one piece of work.
    const Standing& busiest = diagnosis.layout[efficiency->busiest];
    const auto is_other_master = [&](const Standing& other) {
        return other.run == busiest.run && other.is_master && other.process != busiest.process;
    };
    if (busiest.role == LocationRole::thread && !busiest.has_rank() &&
        std::any_of(diagnosis.layout.locations.begin(), diagnosis.layout.locations.end(), is_other_master)) {
        return "";
    }
    if (efficiency->mpi && efficiency->mpi->load_balance > 0.8) {
        return fmt::format(
            " The ranks are even, but not their threads: the busiest does {:.1f} times as much as the mean.",
            1 / efficiency->overall.load_balance);
    }
    return fmt::format(" The work is uneven: {} does {:.1f} times as much as the mean.",
                       place_name(diagnosis, efficiency->busiest), 1 / efficiency->overall.load_balance);
}

/// What can be said without knowing who waits for whom.
std::string load_sentence(const Diagnosis& diagnosis) {
    const auto largest = std::max_element(diagnosis.runs.begin(), diagnosis.runs.end(),
                                          [](auto& a, auto& b) { return a.time < b.time; });
    const analysis::RegionLoad* longest = nullptr;
    double busy = 0;
    for (const analysis::RegionLoad& load : largest->regions) {
        if (diagnosis.kinds[load.region].activity != Activity::idle) {
            busy += static_cast<double>(load.total);
            longest = longest == nullptr || load.total > longest->total ? &load : longest;
        }
    }
    if (longest == nullptr || !largest->whole) {
        return "";
    }
    const auto run = static_cast<std::size_t>(largest - diagnosis.runs.begin());
    const std::string name = brief_name(diagnosis.layout.runs[run].name);
    const std::string load = largest->has_executors
                                 ? fmt::format(" On average, {} runs {:.1f} tasks at once", name,
                                               busy / static_cast<double>(largest->whole->length))
                                 : fmt::format(" The mean thread of {} works for {} of the run", name,
                                               percent_of(largest->whole->overall.parallel, 1));
    return static_cast<double>(longest->total) < 0.1 * busy
               ? load + "."
               : fmt::format("{}, and {} of all time in use goes to {}.", load,
                             percent_of(static_cast<double>(longest->total), busy),
                             brief_name(diagnosis.name_of(longest->region)));
}

std::string main_verdict(const Diagnosis& diagnosis) {
    const Digest digest(diagnosis);
    if (digest.path.empty()) {
        return "The trace has no calls that take time, so there is nothing to analyse.";
    }
    if (diagnosis.lacks_dependencies) {
        return "The trace does not tell who waits for whom." + load_sentence(diagnosis) + balance_sentence(diagnosis);
    }
    const analysis::RegionShare& longest = digest.path.front();
    const std::string path =
        fmt::format("{} of the critical path is {}{}.", percent_of(longest.time, digest.path_length),
                    diagnosis.kinds[longest.region].activity == Activity::idle ? "idle time, in " : "",
                    region_and_place(diagnosis, longest));
    if (digest.waiting == 0) {
        return "No waiting is seen. " + path + balance_sentence(diagnosis);
    }
    if (digest.waiting < 0.001 * digest.time) {
        return "There is next to no waiting. " + path + balance_sentence(diagnosis);
    }
    if (digest.waiting < notable_waiting * digest.time) {
        return fmt::format("Only {} of the time is spent waiting. {}{}", percent_of(digest.waiting, digest.time), path,
                           balance_sentence(diagnosis));
    }
    const bool is_news = longest.time > 0.5 * digest.path_length &&
                         (digest.causes.empty() || digest.causes.front().region != longest.region);
    return waiting_sentence(diagnosis, digest) + transfer_sentence(diagnosis, digest) + (is_news ? " " + path : "") +
           (digest.blamed < 0.5 * digest.waiting ? balance_sentence(diagnosis) : "");
}

} // namespace

std::string verdict_of(const Diagnosis& diagnosis) {
    return main_verdict(diagnosis) + gpu_sentence(diagnosis);
}

} // namespace froom::sinks
