#pragma once

#include <functional>
#include <optional>
#include <string>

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

/// Nothing if this process should work alone. `variable` is getenv or stands in for it. `outside_step` tells that any
/// variables of a Slurm step are only inherited: by a command typed in the step's shell, or by a batch job that was
/// submitted there.
std::optional<Launcher> find_launcher(const std::function<const char*(const char*)>& variable, bool outside_step);

/// Whether the process with this id, in decimal, is the script of a Slurm batch job.
bool is_batch_script(const std::string& process);

} // namespace froom::parallel
