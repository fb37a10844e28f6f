#include "support/merging.hpp"

#include <sys/stat.h>

#include <filesystem>

namespace froom::test {
namespace {

using testing::HasSubstr;

class Target : public Merging {};

ino_t inode_of(const std::string& path) {
    struct stat status {};
    EXPECT_EQ(::stat(path.c_str(), &status), 0) << path;
    return status.st_ino;
}

TEST_F(Target, ThatIsEmptyIsFilledInPlace) {
    const auto arguments = command({simple_run()});
    std::filesystem::create_directory(output);
    const ino_t before = inode_of(output);
    succeed(arguments, 2);
    EXPECT_EQ(inode_of(output), before);
    EXPECT_EQ(files_of(output).size(), 4U);
}

TEST_F(Target, IsReplacedOnlyByForceWhichSparesTheUsersFiles) {
    auto arguments = command({simple_run(2)});
    succeed(arguments);
    put_file(output + "/notes.txt", "mine");
    put_file(output + "/traces/9.evt", "stale");
    EXPECT_THAT(froom_mpi(arguments).err, HasSubstr("--force replaces"));
    arguments.emplace_back("--force");
    succeed(arguments);
    EXPECT_EQ(contents(output + "/notes.txt"), "mine");
    EXPECT_FALSE(std::filesystem::exists(output + "/traces/9.evt"));
}

TEST_F(Target, OfAnotherToolOrAnInputIsNeverReplaced) {
    const auto arguments = command({simple_run()}, {"--force"});
    simple_run().write(output);
    EXPECT_THAT(froom_mpi(arguments).err, HasSubstr("only an archive that froom-mpi wrote"));

    merge({simple_run()});
    const auto before = files_of(output);
    EXPECT_EQ(froom_mpi({"merge", output, "-o", output + "/", "--force"}).status, 1);
    EXPECT_EQ(froom_mpi({"merge", output, "-o", output + "2", "--summary", output + "/traces.def"}).status, 1);
    EXPECT_EQ(files_of(output), before);
}

TEST_F(Target, MayHoldTheSummary) {
    auto arguments = command({simple_run()});
    arguments.insert(arguments.end(), {"--summary", output + "/summary.json"});
    succeed(arguments);
    EXPECT_THAT(contents(output + "/summary.json"), HasSubstr("\"complete\": true"));
}

TEST_F(Target, IsLeftAloneByADryRunWhichShowsThePlan) {
    outcome = succeed(command({simple_run(1, "n01", 0, 999), simple_run(2, "n01", 1000, 1999)}, {"--dry-run"}), 2);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(std::filesystem::path(output).parent_path()), {}), 2);
    for (const char* part :
         {"aligned by raw", "|################                |", "|                ################|",
          "regions                          2           1", "rank 1: 1 location", "nothing was written"}) {
        EXPECT_THAT(outcome.out, HasSubstr(part));
    }
}

class Linking : public Merging {
protected:
    [[nodiscard]] bool is_linked(const std::string& input, int location) const {
        const std::string source = std::filesystem::path(output).parent_path() / input / "traces/0.evt";
        return contents(source) == contents(output + "/traces/" + std::to_string(location) + ".evt");
    }

    static Sample other_program(std::uint64_t rate) {
        Sample run;
        run.add_ranks(1, "n02");
        run.definitions.clock.rate = rate;
        run.on(0).call(5000, 5100, "other").enter(5200, "main").send(5300, 0).leave(9000, "main");
        return run;
    }
};

TEST_F(Linking, GivesTheEventsOfARewrite) {
    for (const std::uint64_t rate : {1'000'000'000U, 250'000'000U}) {
        const std::vector inputs{simple_run(), other_program(rate)};
        const Sample rewritten = merge(inputs);
        const Sample linked = merge(inputs, {"--link-events"});
        EXPECT_TRUE(is_linked("b", 1));
        EXPECT_EQ(linked.lines(0), rewritten.lines(0));
        EXPECT_EQ(linked.lines(1), rewritten.lines(1));
        EXPECT_EQ(linked.definitions.clock.length, rewritten.definitions.clock.length);
        EXPECT_EQ(linked.definitions.locations.rows[1].events, 5U);
    }
}

TEST_F(Linking, ComposesWithTheTablesOfAnEarlierLink) {
    const Sample rewritten = merge({other_program(1'000'000'000), merge({simple_run(), other_program(1'000'000'000)})});
    merge({simple_run(), other_program(1'000'000'000)}, {"--link-events"});
    const std::string earlier = output;
    succeed(command({other_program(1'000'000'000)}, {"b=" + earlier, "--link-events"}));
    EXPECT_EQ(Sample::read(output).lines(2), rewritten.lines(2));
}

TEST_F(Linking, RewritesWhatItCannotLinkAndSaysWhy) {
    Sample global = other_program(1'000'000'000);
    global.definitions.groups.rows[1].flags = OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    const Sample merged = merge({simple_run(), global}, {"--link-events"});
    EXPECT_THAT(outcome.err, HasSubstr("since the ranks in their events shift: 1 in b"));
    EXPECT_EQ(merged.events[1].at(3)[Field::receiver], 1U);
    EXPECT_TRUE(is_linked("a", 0));

    const Scratch scratch;
    other_program(1000).write(scratch / "big", 4U << 20U);
    merge({simple_run()}, {scratch / "big", "--link-events"});
    EXPECT_THAT(outcome.err, HasSubstr("since their chunk size is not that of the other inputs: 1 in a"));
}

TEST_F(Linking, NoticesACutFileAndNeverWritesIntoIt) {
    auto arguments = command({other_program(1000)}, {"--link-events"});
    const std::string file = arguments[4] + "/traces/0.evt";
    const std::string cut = contents(file).substr(0, 50);
    put_file(file, cut);
    EXPECT_THAT(froom_mpi(arguments).err, HasSubstr("0.evt ends inside chunk 1 (byte 50)"));
    arguments.emplace_back("--salvage");
    EXPECT_EQ(froom_mpi(arguments).status, 3);
    EXPECT_EQ(contents(file), cut);
}

} // namespace
} // namespace froom::test
