#include "robustness/damage.hpp"

#include <set>

namespace froom::test::damage {
namespace {

/// "run" is a merge of our own, which --force would replace were it not an input.
class OutputOnInput : public testing::Test {
protected:
    void SetUp() override {
        ping().write(scratch / "first");
        std::filesystem::create_directory(scratch / "job");
        succeed({"merge", scratch / "first", "-o", scratch / "job/run"});
        std::filesystem::create_directory_symlink("job/run", scratch / "to_run");
        std::filesystem::create_directory_symlink("job/run/traces", scratch / "to_events");
        std::filesystem::create_directory_symlink("job", scratch / "to_job");
    }

    void expect_refusal(const std::string& input, const std::string& output) const {
        SCOPED_TRACE(input + " into " + output);
        const auto entries = [&] {
            return std::set<std::filesystem::path>(std::filesystem::recursive_directory_iterator(scratch.path()), {});
        };
        const auto before = std::pair(entries(), files_of(scratch.path()));
        const Outcome outcome = froom_mpi({"merge", scratch / input, "-o", scratch / output, "--force"});
        EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
        EXPECT_THAT(outcome.err, testing::ContainsRegex("error: .*input"));
        EXPECT_TRUE(std::pair(entries(), files_of(scratch.path())) == before);
    }

    Scratch scratch;
};

TEST_F(OutputOnInput, TheSameFolderIsRefusedByAnyName) {
    for (const char* output : {"job/run", "job/run/", "job/run/traces/..", "to_run", "to_job/run", "to_events/.."}) {
        expect_refusal("job/run", output);
    }
    expect_refusal("to_run", "job/run");
    expect_refusal("to_job/run/traces.otf2", "job/run");
}

TEST_F(OutputOnInput, TheEventFolderIsRefusedByAnyName) {
    for (const char* output : {"job/run/traces", "job/run/traces/new", "job/run/traces/new/deeper", "to_events/new"}) {
        expect_refusal("job/run", output);
    }
    expect_refusal("to_run", "job/run/traces/new");
}

TEST_F(OutputOnInput, ForceDoesNotReplaceAFolderThatHoldsAnInput) {
    std::filesystem::rename(scratch / "first", scratch / "job/run/first");
    expect_refusal("job/run/first", "to_run");
}

TEST_F(OutputOnInput, ForceDoesNotReplaceTheEventsThatAnInputLinksTo) {
    std::filesystem::remove_all(scratch / "first/traces");
    std::filesystem::create_directory_symlink("../job/run/traces", scratch / "first/traces");
    expect_refusal("first", "job/run");
    expect_refusal("first", "job/run/traces/new");
}

TEST_F(OutputOnInput, ASummaryDoesNotReplaceAFileOfAnInput) {
    const auto before = files_of(scratch / "job/run");
    for (const char* summary : {"to_run/traces.def", "to_events/0.evt"}) {
        const Outcome outcome =
            froom_mpi({"merge", scratch / "job/run", "-o", scratch / "out", "--force", "--summary", scratch / summary});
        EXPECT_THAT(outcome.err, testing::ContainsRegex("error: .*input"));
        EXPECT_TRUE(files_of(scratch / "job/run") == before);
    }
}

} // namespace
} // namespace froom::test::damage
