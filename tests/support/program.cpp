#include "support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace froom::test {

Scratch::Scratch() : path_(std::filesystem::temp_directory_path() / "froom-test-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
        throw std::runtime_error("cannot create " + path_);
    }
}

Scratch::~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

Outcome froom_mpi(const std::vector<std::string>& arguments, int ranks) {
    // Open MPI reads these; other MPI builds ignore them. It also keeps memory until exit, by design.
    std::vector<std::string> words{"env"};
    const bool processes = std::getenv("FROOM_TEST_MPI") != nullptr;
    if (ranks != 0 && processes) {
        words.insert(words.end(), {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                   "OMPI_MCA_rmaps_base_oversubscribe=1", "OMPI_MCA_hwloc_base_binding_policy=none",
                                   "OMPI_MCA_odls_base_sigkill_timeout=0", "OMPI_MCA_pml=ob1",
                                   "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
                                   "ASAN_OPTIONS=detect_leaks=0", FROOM_MPIEXEC, "-n", std::to_string(ranks)});
    }
    const char* other_build = std::getenv("FROOM");
    words.emplace_back(other_build != nullptr ? other_build : FROOM_PROGRAM);
    words.insert(words.end(), arguments.begin(), arguments.end());
    const bool is_command = arguments.size() > 1 && arguments.front() != "help";
    if (is_command && processes == (ranks == 0) && std::count(arguments.begin(), arguments.end(), "--threads") == 0) {
        words.insert(words.end() - std::ssize(arguments) + 1, {"--threads", std::to_string(std::max(ranks, 1))});
    }
    std::vector<char*> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(), [](std::string& word) { return word.data(); });

    const Scratch logs;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (logs / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (error != 0 || ::waitpid(child, &status, 0) != child) {
        throw std::runtime_error("cannot run " FROOM_PROGRAM);
    }
    constexpr int signal_base = 128;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : signal_base + WTERMSIG(status), contents(logs / "out"),
            contents(logs / "err")};
}

Outcome succeed(const std::vector<std::string>& arguments, int ranks) {
    Outcome outcome = froom_mpi(arguments, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

std::string contents(const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error("cannot read " + path);
    }
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void put_file(const std::string& path, const std::string& content) {
    std::ofstream(path, std::ios::binary) << content;
}

std::map<std::string, std::string> files_of(const std::string& folder) {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file()) {
            files[entry.path().lexically_relative(folder)] = contents(entry.path());
        }
    }
    if (const auto anchor = files.find("traces.otf2"); anchor != files.end()) {
        // After the id come the counts of snapshots and thumbnails, and three closing bytes.
        constexpr std::size_t id_size = 8;
        constexpr std::size_t after_id = 11;
        anchor->second.replace(anchor->second.size() - after_id - id_size, id_size, id_size, '\0');
    }
    return files;
}

} // namespace froom::test
