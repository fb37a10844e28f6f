#include "parallel/launcher.hpp"

#include <gtest/gtest.h>

#include <map>
#include <string>

namespace froom::parallel {
namespace {

using Kind = Launcher::Kind;
using Service = Launcher::Service;
using Variables = std::map<std::string, std::string>;

std::optional<Launcher> launcher_in(const Variables& variables, bool typed = false) {
    return find_launcher(
        [&](const char* name) { return variables.contains(name) ? variables.at(name).c_str() : nullptr; }, typed);
}

Variables in_step(int tasks, Variables more = {}) {
    more.insert({{"SLURM_STEP_ID", "0"}, {"SLURM_STEP_NUM_TASKS", std::to_string(tasks)}});
    more.insert({"SLURM_PROCID", std::to_string(tasks - 1)});
    return more;
}

TEST(FindLauncher, FindsNoneAtALoginOrInABatchScript) {
    EXPECT_EQ(launcher_in({}), std::nullopt);
    EXPECT_EQ(launcher_in({{"SLURM_JOB_ID", "7"}, {"SLURM_NTASKS", "4"}, {"SLURM_PROCID", "0"}}), std::nullopt);
}

TEST(FindLauncher, LeavesTheOnlyTaskOfAStepAlone) {
    EXPECT_EQ(launcher_in(in_step(1)), std::nullopt);
    EXPECT_EQ(launcher_in(in_step(1, {{"PMI_FD", "9"}, {"PMI_SIZE", "1"}})), std::nullopt);
}

TEST(FindLauncher, TellsWhatSrunOffers) {
    EXPECT_EQ(launcher_in(in_step(4)), (Launcher{Kind::srun, Service::unknown, 3, 4}));
    EXPECT_EQ(launcher_in(in_step(4, {{"PMI_FD", "9"}})), (Launcher{Kind::srun, Service::pmi, 3, 4}));
    EXPECT_EQ(launcher_in(in_step(4, {{"PMIX_RANK", "3"}})), (Launcher{Kind::srun, Service::pmix, 3, 4}));
}

TEST(FindLauncher, LeavesACommandTypedInAnInteractiveStepAlone) {
    EXPECT_EQ(launcher_in(in_step(4, {{"PMIX_RANK", "3"}}), true), std::nullopt);
}

TEST(FindLauncher, BelievesMpiexecOverTheStepThatRunsItsDaemons) {
    EXPECT_EQ(launcher_in(in_step(1, {{"OMPI_COMM_WORLD_RANK", "5"}, {"OMPI_COMM_WORLD_SIZE", "8"}}), true),
              (Launcher{Kind::mpiexec, Service::unknown, 5, 8}));
    EXPECT_EQ(launcher_in(in_step(2, {{"MPI_LOCALNRANKS", "1"}, {"PMI_FD", "6"}, {"PMI_SIZE", "1"}})),
              (Launcher{Kind::mpiexec, Service::pmi, 0, 1}));
}

TEST(FindLauncher, KnowsLaunchersThatDoNotTellTheSize) {
    for (const char* mark : {"PMI_PORT", "PALS_RANKID", "ALPS_APP_PE"}) {
        EXPECT_EQ(launcher_in({{mark, "2"}}), Launcher{}) << mark;
    }
}

} // namespace
} // namespace froom::parallel
