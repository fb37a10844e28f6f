#include "support/merging.hpp"

#include <filesystem>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Inputs : public testing::Test {
protected:
    void make(const std::vector<std::string>& folders) {
        for (const std::string& folder : folders) {
            simple_run().write(scratch / folder);
        }
    }

    /// The labels, as they stand in front of the communicators' names.
    std::vector<std::string> labels_after(std::vector<std::string> arguments) {
        arguments.insert(arguments.begin(), {"merge", "-o", scratch / "out", "--force", "--no-sync"});
        succeed(arguments);
        const Sample merged = Sample::read(scratch / "out");
        std::vector<std::string> labels = merged.names(merged.definitions.comms);
        for (std::string& label : labels) {
            label.erase(std::min(label.size(), label.rfind(": ")));
        }
        return labels;
    }

    Scratch scratch;
};

TEST_F(Inputs, AFolderStandsForItsArchivesInNaturalOrderButNotOurOwn) {
    make({"step10", "deep/er/step1", "step2"});
    std::filesystem::create_directory_symlink(scratch.path(), scratch / "loop");
    EXPECT_THAT(labels_after({scratch.path()}), ElementsAre("step1", "step2", "step10"));
    EXPECT_THAT(labels_after({scratch.path()}), ElementsAre("step1", "step2", "step10"));
}

TEST_F(Inputs, LabelsAreGivenOrMadeUnique) {
    make({"x/run", "y/run", "run-2", "n=4"});
    EXPECT_THAT(labels_after({scratch / "x/run/", scratch / "y/run/traces.otf2", scratch / "run-2", scratch / "n=4",
                              "mine=" + scratch / "n=4"}),
                ElementsAre("x", "y", "run-2", "n=4", "mine"));
    EXPECT_EQ(froom_mpi({"merge", "-o", scratch / "other", "l=" + scratch / "x", "l=" + scratch / "y"}).status, 2);
}

TEST_F(Inputs, AListMayBeSavedAnyWay) {
    make({"one", "two words"});
    put_file(scratch / "list",
             "\xEF\xBB\xBF# runs\r\n\r\n  " + scratch / "one" + " \r\nsecond=" + scratch / "two words");
    EXPECT_THAT(labels_after({"--inputs-from", scratch / "list"}), ElementsAre("one", "second"));
}

TEST_F(Inputs, AnAnchorMayHaveAnyNameAndNoLocalDefinitions) {
    make({"run"});
    for (const char* ending : {"", ".def", ".otf2"}) {
        std::filesystem::rename(scratch / "run/traces" + ending, scratch / "run/log" + ending);
    }
    std::filesystem::remove(scratch / "run/log/0.def");
    labels_after({scratch / "run"});
    EXPECT_THAT(Sample::read(scratch / "out").lines(0), ElementsAre("100 Enter main", "200 Leave main"));
}

TEST_F(Inputs, ScorePsFilesAreKeptThroughASecondMerge) {
    make({"run"});
    put_file(scratch / "run/profile.cubex", "profile");
    labels_after({scratch / "run"});
    EXPECT_EQ(contents(scratch / "out/inputs/run/profile.cubex"), "profile");
    succeed({"merge", scratch / "out", "-o", scratch / "again"});
    EXPECT_EQ(contents(scratch / "again/inputs/out/inputs/run/profile.cubex"), "profile");
}

TEST_F(Inputs, AKilledRunAmongOthersIsNotPassedOverInSilence) {
    make({"job/good", "job/killed"});
    std::filesystem::remove(scratch / "job/killed/traces.otf2");
    const Outcome refused = froom_mpi({"merge", scratch / "job", "-o", scratch / "out"});
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("job/killed holds files of an OTF2 archive"));
    EXPECT_EQ(froom_mpi({"merge", scratch / "job", "-o", scratch / "out", "--salvage"}).status, 3);
}

TEST_F(Inputs, AMissingOneEndsAllRanksWithOneMessage) {
    const Outcome refused = froom_mpi({"merge", scratch / "absent", "-o", scratch / "out"}, 3);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("absent does not exist"));
    EXPECT_EQ(refused.err.find("froom-mpi: error"), refused.err.rfind("froom-mpi: error"));
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

} // namespace
} // namespace froom::test
