#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

namespace froom::test {

/// A folder that goes when the test ends.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string operator/(const std::string& name) const { return path_ + "/" + name; }
    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs froom-mpi as a user would, on `ranks` threads, or on the default number if that is 0. With FROOM_TEST_MPI in
/// the environment, the ranks are processes under mpiexec, and 0 is one thread with no launcher.
Outcome froom_mpi(const std::vector<std::string>& arguments, int ranks = 0);
/// The same, but the test fails, and shows stderr, unless the status is 0.
Outcome succeed(const std::vector<std::string>& arguments, int ranks = 0);

std::string contents(const std::string& path);
/// Replaces the file if it exists.
void put_file(const std::string& path, const std::string& content);
/// Every file beneath an output folder, by relative name, with the anchor's random trace id blanked.
std::map<std::string, std::string> files_of(const std::string& folder);

} // namespace froom::test
