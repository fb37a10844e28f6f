#include "froom/froom.hpp"
#include "model/json.hpp"
#include "support/merging.hpp"

namespace froom::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Parsed JSON, whose values are found by their path.
class JsonByPath {
public:
    explicit JsonByPath(const std::string& text) : document_(Json::parse(text)) {}

    [[nodiscard]] std::string operator[](const char* path) const {
        const Json value = document_.value(Json::json_pointer(path), Json("absent"));
        return value.is_string() ? value.get<std::string>() : value.is_number_unsigned() ? value.dump() : "other";
    }

private:
    Json document_;
};

class Commands : public Merging {};

TEST_F(Commands, HelpAndVersionAreResults) {
    EXPECT_THAT(succeed({"--version"}).out, StartsWith("froom-mpi 1."));
    EXPECT_THAT(succeed({"--help"}).out, HasSubstr("verify"));
    const std::string help = succeed({"merge", "--help"}, 2).out;
    EXPECT_THAT(help, HasSubstr("--align MODE"));
    EXPECT_EQ(help.find("Usage:"), help.rfind("Usage:"));
}

TEST_F(Commands, WrongUsageExitsWithTwo) {
    const std::vector<std::vector<std::string>> wrong{{},
                                                      {"blend"},
                                                      {"info"},
                                                      {"merge", "-o", "x"},
                                                      {"merge", "x"},
                                                      command({simple_run()}, {"--ali", "raw"}),
                                                      command({simple_run()}, {"--align", "sideways"}),
                                                      command({simple_run()}, {"--match", "fuzzy"}),
                                                      command({simple_run()}, {"--origin", "a=yesterday"})};
    for (const auto& arguments : wrong) {
        outcome = froom_mpi(arguments);
        EXPECT_EQ(outcome.status, 2) << outcome.err;
        EXPECT_THAT(outcome.err, StartsWith("froom-mpi: error: "));
    }
}

TEST_F(Commands, QuietSilencesNoticesButNotWarnings) {
    merge({simple_run(), simple_run()}, {"--quiet"});
    EXPECT_EQ(outcome.err, "");
    merge({simple_run(), simple_run(1, "n02")}, {"--quiet"});
    EXPECT_THAT(outcome.err, StartsWith("froom-mpi: warning: "));
}

TEST_F(Commands, InfoCountsEventsAcrossChunksWhateverIsDeclared) {
    const Scratch scratch;
    Sample run = simple_run(1, "n01");
    run.add_ranks(1, "n02");
    run.anchor.creator = "tool \"1\"";
    run.write(scratch / "run", OTF2_CHUNK_SIZE_MIN);
    for (Ticks time = 1000; time < 61'000; time += 2) {
        run.on(1).call(time, time + 1, "work");
    }
    run.write(scratch / "long", OTF2_CHUNK_SIZE_MIN);
    put_file(scratch / "run/traces/1.evt", contents(scratch / "long/traces/1.evt"));

    const JsonByPath info(succeed({"info", scratch / "run", "--json"}, 2).out);
    EXPECT_EQ(info["/version"], "1");
    EXPECT_EQ(info["/inputs/0/producer"], "tool \"1\"");
    EXPECT_EQ(info["/inputs/0/events"], "60002");
    EXPECT_EQ(info["/inputs/0/hosts/1"], "n02");
    EXPECT_EQ(info["/inputs/0/definitions/regions"], "1");
    std::size_t bytes = 0;
    for (const auto& [name, content] : files_of(scratch / "run")) {
        bytes += content.size();
    }
    EXPECT_EQ(info["/inputs/0/bytes"], std::to_string(bytes));
    EXPECT_THAT(succeed({"info", scratch / "run"}).out, HasSubstr("events     60,002\n"));
}

TEST_F(Commands, SummaryTellsWhatWasDone) {
    const Scratch scratch;
    merge({simple_run(3), simple_run(1, "n02")}, {"--summary", scratch / "summary.json"}, 2);
    const JsonByPath summary(contents(scratch / "summary.json"));
    EXPECT_EQ(summary["/version"], "1");
    EXPECT_EQ(summary["/alignment"], "start");
    EXPECT_EQ(summary["/inputs/1/label"], "b");
    EXPECT_EQ(summary["/inputs/0/events"], "6");
    EXPECT_EQ(summary["/in/definitions/regions"], "2");
    EXPECT_EQ(summary["/outputs/0/definitions/regions"], "1");
    EXPECT_EQ(summary["/outputs/0/events"], "8");
    EXPECT_THAT(summary["/warnings/0/text"], HasSubstr("share no clock"));
    EXPECT_EQ(summary["/phases/1/name"], "unify");
    EXPECT_EQ(summary["/ranks/1/locations"], "2");
}

TEST_F(Commands, TheLocationsThatASelectionKeepsAreDividedAmongTheRanks) {
    const Scratch scratch;
    merge({simple_run(128)}, {"--keep-ranks", "0-31", "--summary", scratch / "summary.json"}, 2);
    const JsonByPath summary(contents(scratch / "summary.json"));
    // Each takes several files, so a rank that had all 32 would have opened over a hundred more.
    EXPECT_NEAR(std::stoi(summary["/ranks/0/files_opened"]), std::stoi(summary["/ranks/1/files_opened"]), 40);
}

TEST_F(Commands, ExtractAppliesAnInputsSteps) {
    const Scratch scratch;
    put_file(scratch / "log.json", R"([{"ph": "X", "name": "old", "pid": 1, "tid": 1, "ts": 0, "dur": 1}])");
    extract(Ranks(), {.inputs = {{.path = scratch / "log.json", .steps = {Rename{"regions", "old", "renamed"}}}},
                      .outputs = {{.path = scratch / "profile.csv", .kind = Output::Kind::data}}});
    EXPECT_THAT(contents(scratch / "profile.csv"), HasSubstr("renamed"));
}

TEST_F(Commands, ASecondJobOfOneCallerCountsFromZero) {
    const Scratch scratch;
    simple_run(3).write(scratch / "run");
    const Ranks ranks;
    const auto files_opened = [&](const std::string& name) {
        run(ranks, {.inputs = {{.path = scratch / "run"}},
                    .outputs = {{.path = scratch / name}},
                    .sync = false,
                    .summary = scratch / (name + ".json")});
        return std::stoi(JsonByPath(contents(scratch / (name + ".json")))["/ranks/0/files_opened"]);
    };
    const int first = files_opened("first");
    EXPECT_GT(first, 0);
    EXPECT_EQ(files_opened("second"), first);
}

} // namespace
} // namespace froom::test
