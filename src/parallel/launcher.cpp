#include "parallel/launcher.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <string_view>

namespace froom::parallel {
namespace {

struct LauncherMark {
    const char* present;
    const char* task;
    const char* tasks;
};

/// Launchers that may themselves run in a Slurm step, whose variables then describe their daemons.
constexpr std::array own_launchers{
    LauncherMark{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, // Open MPI, Spectrum MPI
    LauncherMark{"MPI_LOCALNRANKS", "PMI_RANK", "PMI_SIZE"},                              // Hydra: MPICH, Intel MPI
    LauncherMark{"MPIRUN_RANK", "MPIRUN_RANK", "MPIRUN_NPROCS"},                          // MVAPICH's mpirun_rsh
    LauncherMark{"FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
};

/// Any other launcher: whatever speaks PMIx or PMI, Cray's PALS and ALPS, and HPE's MPT.
constexpr std::array other_launchers{"PMIX_RANK",   "PMI_RANK",    "PMI_FD",         "PMI_PORT",
                                     "PALS_RANKID", "ALPS_APP_PE", "MPI_ENVIRONMENT"};

} // namespace

std::optional<Launcher> find_launcher(const std::function<const char*(const char*)>& variable, bool outside_step) {
    const auto is_set = [&](const char* name) { return variable(name) != nullptr; };
    const auto number = [&](const char* name, int otherwise) {
        const std::string_view text = is_set(name) ? variable(name) : "";
        std::from_chars(text.data(), text.data() + text.size(), otherwise);
        return otherwise;
    };

    Launcher launcher;
    if (is_set("PMIX_RANK")) {
        launcher.service = Launcher::Service::pmix;
    } else if (is_set("PMI_FD")) {
        launcher.service = Launcher::Service::pmi;
    }
    for (const LauncherMark& mark : own_launchers) {
        if (is_set(mark.present)) {
            launcher.task = number(mark.task, 0);
            launcher.tasks = number(mark.tasks, 1);
            return launcher;
        }
    }
    if (is_set("SLURM_STEP_ID")) {
        launcher.kind = Launcher::Kind::srun;
        launcher.task = number("SLURM_PROCID", 0);
        launcher.tasks = std::max(number("SLURM_STEP_NUM_TASKS", 1), number("PMI_SIZE", 1));
        // PMIx does not say how many tasks there are, and its server need not be srun's.
        const bool alone = launcher.tasks == 1 && launcher.service != Launcher::Service::pmix;
        return outside_step || alone ? std::nullopt : std::optional(launcher);
    }
    launcher.task = number("PMI_RANK", 0);
    launcher.tasks = number("PMI_SIZE", 1);
    return std::any_of(other_launchers.begin(), other_launchers.end(), is_set) ? std::optional(launcher) : std::nullopt;
}

// No variable tells a batch script from a task. The daemon that has started it does: its title is
// "slurmstepd: [7.batch]", where that of a step is "slurmstepd: [7.0]".
bool is_batch_script(const std::string& process) {
    std::ifstream status("/proc/" + process + "/status");
    for (std::string line; std::getline(status, line);) {
        if (constexpr std::string_view parent = "PPid:\t"; line.starts_with(parent)) {
            std::ifstream command("/proc/" + line.substr(parent.size()) + "/cmdline");
            std::getline(command, line, '\0');
            return line.starts_with("slurmstepd:") && line.find(".batch") != std::string::npos;
        }
    }
    return false;
}

} // namespace froom::parallel
