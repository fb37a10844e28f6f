#pragma once

#include <functional>
#include <optional>

namespace froom::parallel {

/// What started this process, as far as the environment tells.
struct Launcher {
    enum class Kind {
        mpiexec, ///< mpirun, mpiexec and their like
        srun,
    };
    /// How the launcher offers to connect the tasks.
    enum class Service { unknown, pmi, pmix };

    Kind kind = Kind::mpiexec;
    Service service = Service::unknown;
    int task = 0;
    /// 1 also if the launcher does not say.
    int tasks = 1;

    bool operator==(const Launcher&) const = default;
};

/// Nothing if this process should work alone. `variable` is getenv or stands in for it. `typed` tells that an
/// interactive shell started the process, which then inherits the variables of the step that runs the shell.
std::optional<Launcher> find_launcher(const std::function<const char*(const char*)>& variable, bool typed);

} // namespace froom::parallel
