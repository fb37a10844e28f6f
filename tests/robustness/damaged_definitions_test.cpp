#include "robustness/damage.hpp"

namespace froom::test::damage {
namespace {

FROOM_WITH_BOTH_READERS(DamagedLocalDefinitions);

/// Swaps "main" and "solve", and moves the clock by 1,000 ticks.
std::string local_definitions() {
    const std::string table = u8(OTF2_MAPPING_REGION) + compressed(2) + u8(0) + compressed(1) + compressed(0);
    return chunk_of(record(5, table) + record(6, fixed(0) + compressed(1000) + fixed(0)) +
                    record(6, fixed(100) + compressed(1000) + fixed(0)));
}

TEST_P(DamagedLocalDefinitions, ACutAtAnyByteNeverMislabelsEvents) {
    write(ping());
    const std::string whole = local_definitions();
    put_file(file("traces/1.def"), whole);
    ASSERT_EQ(merged().lines(1).front(), "1011 Enter solve");
    for (std::size_t size = 0; size + 1 < whole.size() && !HasFailure(); ++size) {
        SCOPED_TRACE(testing::Message() << "cut to " << size << " bytes");
        put_file(file("traces/1.def"), whole.substr(0, size));
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/1.def")), HasSubstr("--salvage")));
        const Sample result = salvaged();
        EXPECT_EQ(result.lines(0), ping().lines(0));
        EXPECT_THAT(result.lines(1), IsEmpty());
    }
}

TEST_P(DamagedLocalDefinitions, OneMissingAmongOthersIsDamageButNoneAtAllIsSound) {
    for (const char* name : {"traces/0.def", "traces/1.def"}) {
        write(ping());
        std::filesystem::remove(file(name));
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file(name)), HasSubstr("--salvage")));
    }
    EXPECT_THAT(salvaged().lines(1), IsEmpty());
    // One rank sees only the location that has the file, and the other only the one that lacks it.
    EXPECT_EQ(froom_mpi({"merge", scratch / "run", "-o", scratch / "parallel"}, 2).status, 1);

    std::filesystem::remove(file("traces/0.def"));
    EXPECT_EQ(merged().lines(1), ping().lines(1));
}

TEST_P(DamagedLocalDefinitions, NoCorruptByteCausesACrashOrAnUnreadableResult) {
    write(ping());
    put_file(file("traces/1.def"), local_definitions());
    corrupt_each_byte("traces/1.def");
}

TEST_P(DamagedLocalDefinitions, ATableThatLiesAboutItsSizeIsDamage) {
    write(ping());
    for (const bool sparse : {false, true}) {
        for (const std::uint64_t count : {3UL, 1UL << 32U, 1UL << 61U, (1UL << 63U) + 1}) {
            SCOPED_TRACE(testing::Message() << "sparse " << sparse << ", count " << count);
            const std::string table = u8(OTF2_MAPPING_REGION) + compressed(count) + u8(sparse ? 1 : 0) + u8(0) + u8(0);
            put_file(file("traces/1.def"), chunk_of(record(5, table)));
            EXPECT_THAT(refusal(), HasSubstr(file("traces/1.def")));
        }
    }
}

/// The reader makes no difference to the files that a whole archive has once.
class DamagedGlobalFiles : public DamagedRun {
protected:
    void SetUp() override {
        Sample run = ping();
        const auto type = run.definitions.marker_types.add({"review", "slow"});
        run.definitions.markers.add({.time = 15, .duration = 2, .type = type, .text = "here"});
        run.anchor.set_property("SITE::QUEUE", "short");
        write(run);
        ping().write(scratch / "sound");
    }

    /// Expects a refusal for every size below the whole, less `spare` bytes at its end that carry nothing.
    void cut_at_each_byte(const std::string& name, std::size_t spare) {
        const std::string whole = contents(file(name));
        for (std::size_t size = 0; size + spare < whole.size() && !HasFailure(); ++size) {
            put_file(file(name), whole.substr(0, size));
            EXPECT_THAT(refusal(), HasSubstr(file(name))) << "cut to " << size << " bytes";
        }
    }

    void expect_run_to_be_skipped() {
        job.inputs.resize(1);
        EXPECT_THAT(refusal(true), HasSubstr("run"));
        job.inputs.push_back({.path = scratch / "sound"});
        EXPECT_THAT(refusal(), AllOf(HasSubstr(scratch / "run"), HasSubstr("--salvage")));
        const Sample result = salvaged();
        EXPECT_THAT(said, HasSubstr(scratch / "run"));
        ASSERT_EQ(result.events.size(), 2);
        EXPECT_EQ(result.events[0].size(), ping().events[0].size());
    }
};
INSTANTIATE_TEST_SUITE_P(Readers, DamagedGlobalFiles, testing::Values(Reader::own), reader_name);

TEST_P(DamagedGlobalFiles, DefinitionsCutAtAnyByteAreRefused) {
    cut_at_each_byte("traces.def", 1);
    expect_run_to_be_skipped();
}

TEST_P(DamagedGlobalFiles, AnAnchorCutAtAnyByteIsRefused) {
    cut_at_each_byte("traces.otf2", 3);
    expect_run_to_be_skipped();
}

TEST_P(DamagedGlobalFiles, MarkersCutAtAnyByteAreRefusedButCostNoEvent) {
    cut_at_each_byte("traces.marker", 1);
    EXPECT_EQ(salvaged().lines(0), ping().lines(0));
    EXPECT_THAT(said, HasSubstr("traces.marker"));
}

TEST_P(DamagedGlobalFiles, ARunWithoutDefinitionsIsSkippedBySalvage) {
    std::filesystem::remove(file("traces.def"));
    EXPECT_THAT(refusal(), HasSubstr(file("traces.def")));
    expect_run_to_be_skipped();
}

TEST_P(DamagedGlobalFiles, ARunWithoutAnAnchorIsSkippedBySalvage) {
    std::filesystem::remove(file("traces.otf2"));
    expect_run_to_be_skipped();
}

TEST_P(DamagedGlobalFiles, ARunWithoutAnAnchorIsNotOverlookedBeneathAFolder) {
    std::filesystem::remove(file("traces.otf2"));
    job.inputs = {{.path = scratch.path()}};
    EXPECT_THAT(refusal(), HasSubstr(scratch / "run"));
}

TEST_P(DamagedGlobalFiles, NoCorruptByteCausesACrashOrAnUnreadableResult) {
    for (const char* name : {"traces.otf2", "traces.marker", "traces.def"}) {
        corrupt_each_byte(name);
    }
}

TEST_P(DamagedGlobalFiles, AnUnknownDefinitionIsRefusedByItsIdOrDroppedAndCounted) {
    append("traces.def", record(201, "new") + record(201, ""));
    EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces.def")), HasSubstr("201"), HasSubstr("--salvage")));
    EXPECT_EQ(salvaged().lines(0), ping().lines(0));
    EXPECT_THAT(said, HasSubstr(": 2 in run"));
}

TEST_P(DamagedGlobalFiles, ADefinitionThatLiesAboutItsSizeIsDamage) {
    const std::string whole = contents(file("traces.def"));
    const auto group_of = [](std::uint64_t members) {
        return record(18, compressed(9) + compressed(0) + u8(OTF2_GROUP_TYPE_LOCATIONS) + compressed(members));
    };
    for (const std::string& lie : {group_of(0xFFFFFFFE), group_of(1000), record(10, compressed(99) + "no end"),
                                   u8(10) + u8(0xFF) + fixed(undefined64 - 8)}) {
        SCOPED_TRACE(testing::PrintToString(lie));
        put_file(file("traces.def"), whole);
        append("traces.def", lie);
        EXPECT_THAT(refusal(), HasSubstr(file("traces.def")));
    }
}

TEST_P(DamagedGlobalFiles, AnAnchorThatLiesAboutAChunkSizeIsDamage) {
    const std::string whole = contents(file("traces.otf2"));
    ASSERT_EQ(whole.substr(12, 8), fixed(small_chunk));
    for (const std::size_t place : {12U, 20U}) {
        for (const std::uint64_t size : {0UL, 1UL, 1UL << 40U, undefined64}) {
            put_file(file("traces.otf2"), std::string(whole).replace(place, 8, fixed(size)));
            EXPECT_THAT(refusal(), HasSubstr(file("traces.otf2"))) << size << " at byte " << place;
        }
    }
}

/// Adds `count` definitions, of which each names the next as its parent. The last names the first, or nothing.
template <class T>
void add_chain(Table<T>& table, T row, std::size_t count, bool cycle) {
    const std::size_t first = table.size();
    for (std::size_t next = first + 1; next < first + count; ++next) {
        row.parent = Ref<T>(next);
        table.add(row);
    }
    row.parent = cycle ? Ref<T>(first) : Ref<T>();
    table.add(row);
}

/// `ping`, with one kind of chain each.
std::vector<Sample> chained(std::size_t count, bool cycle) {
    std::vector<Sample> runs(4, ping());
    const Definitions given = runs[0].definitions;
    add_chain(runs[0].definitions.nodes, given.nodes.rows[0], count, cycle);
    add_chain(runs[1].definitions.callpaths, {.region = Ref<Region>(0)}, count, cycle);
    add_chain(runs[2].definitions.calling_contexts, {.region = Ref<Region>(0)}, count, cycle);
    add_chain(runs[3].definitions.comms, given.comms.rows[0], count, cycle);
    return runs;
}

TEST_P(DamagedGlobalFiles, AParentCycleIsAnError) {
    for (const std::size_t length : {2U, 1000U}) {
        for (const Sample& run : chained(length, true)) {
            write(run);
            EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces.def")), HasSubstr("cycle")));
        }
    }
}

/// The most parents above any definition. Each must come after its parent.
template <class T>
std::size_t greatest_depth(const Table<T>& table) {
    std::vector<std::size_t> depths;
    for (const T& row : table) {
        depths.push_back(row.parent.defined() ? depths.at(row.parent.id) + 1 : 0);
    }
    return *std::max_element(depths.begin(), depths.end());
}

TEST_P(DamagedGlobalFiles, AChainOfAHundredThousandParentsIsSound) {
    constexpr std::size_t parents = 100'000;
    Sample run = ping();
    Definitions& given = run.definitions;
    add_chain(given.nodes, given.nodes.rows[1], parents + 1, false);
    add_chain(given.callpaths, {.region = Ref<Region>(0)}, parents + 1, false);
    add_chain(given.comms, given.comms.rows[0], parents + 1, false);
    given.nodes.rows[0].parent = Ref<SystemTreeNode>(2);
    write(run);
    const Definitions result = merged().definitions;
    EXPECT_EQ(greatest_depth(result.nodes), parents + 2);
    EXPECT_EQ(greatest_depth(result.callpaths), parents);
    EXPECT_EQ(greatest_depth(result.comms), parents);
}

} // namespace
} // namespace froom::test::damage

// libotf2 does not free what it has allocated when it gives up on a corrupt anchor or mapping table.
// LeakSanitizer asks this function what to overlook, so the other test programs still see all leaks.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
    return "leak:otf2_archive_open\nleak:otf2_file_posix_open\nleak:OTF2_IdMap_Create\n";
}
