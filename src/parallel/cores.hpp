#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace froom::parallel {

/// The cores that this process may use, up to 8, as far as its limits on files and address space leave room.
int usual_threads();

/// The tightest CPU quota on a control group or its ancestors, in cores, rounded up. `membership` is a file like
/// /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup, of version 1 or 2.
std::optional<std::uint64_t> cores_by_quota(const std::string& membership, const std::string& mount);

} // namespace froom::parallel
