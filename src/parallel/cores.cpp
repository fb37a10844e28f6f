#include "parallel/cores.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>

namespace froom::parallel {
namespace {

/// Without a quota, version 2 says "max" and version 1 says -1.
std::optional<std::uint64_t> quota_of_group(const std::string& folder) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
        std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
        std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::optional(static_cast<std::uint64_t>((quota - 1) / period + 1)) : std::nullopt;
}

} // namespace

std::optional<std::uint64_t> cores_by_quota(const std::string& membership, const std::string& mount) {
    std::optional<std::uint64_t> tightest;
    std::ifstream lines(membership);
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
            continue;
        }
        const std::string top = controllers.empty() ? mount : mount + "/cpu";
        // A container may see its own group at the top, whatever the path says.
        for (group += '/'; group.find('/') != std::string::npos;) {
            group.erase(group.rfind('/'));
            if (const auto cores = quota_of_group(top + group)) {
                tightest = std::min(*cores, tightest.value_or(*cores));
            }
        }
    }
    return tightest;
}

int usual_threads() {
    constexpr std::uint64_t most = 8;
    constexpr std::uint64_t files_each = 24;
    constexpr std::uint64_t address_space_each = std::uint64_t{512} << 20U; // malloc reserves much that it never uses
    const auto limit = [](auto resource) -> std::uint64_t {
        rlimit limits{RLIM_INFINITY, RLIM_INFINITY};
        ::getrlimit(resource, &limits);
        return limits.rlim_cur;
    };
    cpu_set_t set;
    // It fails only where the machine has more cores than the set holds.
    const auto cores =
        ::sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<std::uint64_t>(CPU_COUNT(&set)) : most;
    const std::uint64_t threads =
        std::min({most, cores, cores_by_quota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(most),
                  limit(RLIMIT_NOFILE) / files_each, limit(RLIMIT_AS) / address_space_each});
    return std::max(static_cast<int>(threads), 1);
}

} // namespace froom::parallel
