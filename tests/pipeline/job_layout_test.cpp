#include "model/job_layout.hpp"

#include "model/activity.hpp"
#include "support/merging.hpp"

#include <fmt/core.h>

namespace froom::test {
namespace {

using testing::ElementsAre;

class Layout : public Merging {
protected:
    /// Merges archives or logs that exist, and returns the output's path.
    std::string again(std::vector<std::string> arguments) {
        std::string path = scratch / fmt::format("m{}", ++made_);
        arguments.insert(arguments.begin(), {"merge", "-o", path, "--no-sync"});
        outcome = succeed(arguments);
        return path;
    }

    /// Each location as "RUN RANK ROLE", with a * for a master thread.
    static std::vector<std::string> standings(const std::string& path) {
        constexpr std::array roles{"thread", "worker", "stream", "lane", "annotation", "metrics"};
        Definitions definitions = Sample::read(path).definitions;
        const auto indexes = location_property(definitions, input_index_property);
        const auto names = location_property(definitions, input_label_property);
        std::vector<std::string> labels(indexes.size() + 8);
        for (std::size_t id = 0; id < indexes.size(); ++id) {
            definitions.locations.rows[id].input = static_cast<InputIndex>(indexes[id].bits);
            labels.at(indexes[id].bits) = definitions.strings[Ref<String>(names[id].bits)];
        }
        const JobLayout layout(definitions, labels);
        std::vector<std::string> lines;
        lines.reserve(layout.locations.size());
        for (const Standing& place : layout.locations) {
            lines.push_back(fmt::format("{} {} {}{}", layout.runs[place.run].name,
                                        place.has_rank() ? std::to_string(place.rank) : "-",
                                        roles.at(static_cast<std::size_t>(place.role)), place.is_master ? "*" : ""));
        }
        return lines;
    }

    Scratch scratch;

private:
    int made_ = 0;
};

TEST_F(Layout, CountsTheRanksOfEachRunFromZero) {
    merge({simple_run(2), simple_run(1)});
    EXPECT_THAT(standings(output), ElementsAre("a 0 thread*", "a 1 thread*", "b 0 thread*"));
}

TEST_F(Layout, AMergeOfAMergeKeepsItsRuns) {
    merge({simple_run(1), simple_run(1)});
    const std::string cut = again({output, "--from", "1ns"});
    EXPECT_THAT(standings(cut), ElementsAre("a 0 thread*", "b 0 thread*"));
    EXPECT_THAT(standings(again({cut, "--keep-locations", "b/*"})), ElementsAre("b 0 thread*"));
    EXPECT_THAT(standings(again({cut, output})),
                ElementsAre("m1/a 0 thread*", "m1/b 0 thread*", "merged/a 0 thread*", "merged/b 0 thread*"));
}

TEST_F(Layout, RanksKeepTheirNumbersThroughSelectingAndRenaming) {
    Sample run = simple_run(4);
    for (LocationGroup& group : run.definitions.location_groups) {
        group.name = run.text("solver");
    }
    run.on(run.add_thread(2, "OMP thread 1")).call(110, 120, "loop");
    merge({run}, {"--keep-ranks", "2-3"});
    EXPECT_THAT(standings(output), testing::UnorderedElementsAre("a 2 thread*", "a 3 thread*", "a 2 worker"));
    EXPECT_THAT(standings(again({output, "--keep-locations", "*/*/OMP*"})), ElementsAre("a 2 worker"));
}

TEST_F(Layout, AnonymisingKeepsRolesAndActivities) {
    put_file(scratch / "gpu.json", R"json({"schemaVersion":1,"distributedInfo":{"rank":3,"world_size":4},"traceEvents":[
        {"ph":"X","name":"gloo:all_reduce","pid":9,"tid":9,"ts":1,"dur":5},
        {"ph":"X","name":"backward","pid":9,"tid":12,"ts":1,"dur":5},
        {"ph":"X","cat":"kernel","name":"a","pid":0,"tid":7,"ts":1,"dur":5,"args":{"stream":7}},
        {"ph":"X","cat":"kernel","name":"b","pid":0,"tid":7,"ts":3,"dur":50,"args":{"stream":7}},
        {"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"P","ts":0,"dur":60}]})json");
    const std::string hidden = again({again({scratch / "gpu.json", "--anonymize"}), "--from", "1ns"});
    std::vector<std::string> found = standings(hidden);
    for (std::string& line : found) {
        line.erase(0, line.find(' ') + 1);
    }
    EXPECT_THAT(found, ElementsAre("3 thread*", "3 worker", "3 annotation", "3 stream", "3 lane"));
    const Sample sample = Sample::read(hidden);
    const RegionKinds kinds(sample.definitions);
    EXPECT_EQ(kinds[sample.events[0].front().ref<Region>()], (RegionKind{Activity::communication, Runtime::ccl}));
    EXPECT_EQ(kinds[sample.events[3].front().ref<Region>()].construct, Construct::kernel);
}

} // namespace
} // namespace froom::test
