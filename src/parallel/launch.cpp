#include "parallel/launch.hpp"

#include "model/error.hpp"
#include "parallel/launcher.hpp"

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace froom::parallel {
namespace {

#ifdef OPEN_MPI
constexpr bool is_open_mpi = true;
#else
constexpr bool is_open_mpi = false;
#endif

/// srun gives a task a terminal only with --pty, and then a session too. An interactive shell in there puts each
/// command in a process group of its own or, inside $(...), makes it ignore the suspend key.
bool typed_at_a_shell() {
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0) {
        return false;
    }
    close(terminal);
    struct sigaction suspend {};
    sigaction(SIGTSTP, nullptr, &suspend);
    return getpgrp() != getsid(0) || suspend.sa_handler == SIG_IGN;
}

/// Without PMIx, Open MPI joins srun only through an optional component, and otherwise aborts inside MPI_Init.
/// The tool interface, which works before MPI_Init, shows a component by its variables.
bool open_mpi_can_join(Launcher::Service service) {
    if (service == Launcher::Service::pmix) {
        return true;
    }
    int provided = 0;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    const auto has = [](const char* variable) {
        int index = 0;
        return MPI_T_cvar_get_index(variable, &index) == MPI_SUCCESS;
    };
    const bool can = has("pmix_s1_major_version") || has("pmix_cray_major_version") ||
                     (service == Launcher::Service::pmi && has("pmix_s2_major_version"));
    MPI_T_finalize();
    return can;
}

bool is_apart_from_the_others(const Launcher& launcher) {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size == 1 && launcher.tasks > 1;
}

/// The tasks cannot talk, so each decides by its own number whether to speak.
[[noreturn]] void refuse(const Launcher& launcher) {
    if (launcher.task != 0) {
        // A launcher may kill all tasks at the first failure, which must not come before the message.
        std::this_thread::sleep_for(std::chrono::seconds(1));
        throw UsageError("");
    }
    if (launcher.kind == Launcher::Kind::mpiexec) {
        fail<UsageError>("the launcher started {} processes, but it belongs to another MPI than this program.\n"
                         "  Use the mpiexec of the MPI that froom-mpi was built with ({}).",
                         launcher.tasks, is_open_mpi ? "Open MPI" : "not Open MPI");
    }
    const bool wants_pmix = is_open_mpi ? launcher.service != Launcher::Service::pmix //
                                        : launcher.service == Launcher::Service::pmi;
    fail<UsageError>("srun started {} tasks, but this MPI cannot connect them.\n"
                     "  Add --mpi={} to srun, or use mpirun. `srun --mpi=list` shows what this cluster offers.",
                     launcher.tasks, wants_pmix ? "pmix" : "pmi2");
}

} // namespace

Launch::Launch() {
    const char* task = std::getenv("SLURM_TASK_PID");
    const bool outside_step = typed_at_a_shell() || (task != nullptr && is_batch_script(task));
    const auto launcher = find_launcher([](const char* name) { return std::getenv(name); }, outside_step);
    by_launcher_ = launcher || (!outside_step && std::getenv("SLURM_STEP_ID") != nullptr);
    if (!launcher) {
        return;
    }
    if (is_open_mpi && launcher->kind == Launcher::Kind::srun && !open_mpi_can_join(launcher->service)) {
        refuse(*launcher);
    }
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    if (is_apart_from_the_others(*launcher)) {
        MPI_Finalize();
        refuse(*launcher);
    }
    initialised_ = true;
}

Launch::~Launch() {
    if (initialised_) {
        MPI_Finalize();
    }
}

} // namespace froom::parallel
