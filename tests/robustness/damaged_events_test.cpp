#include "robustness/damage.hpp"

#include <sys/stat.h>

namespace froom::test::damage {
namespace {

FROOM_WITH_BOTH_READERS(DamagedEvents);

std::string enter_main() {
    return u8(12) + compressed(0);
}
std::string leave_main() {
    return u8(13) + compressed(0);
}

/// Adds a location's every way of encoding an event to `ping`.
Sample varied() {
    Sample run = ping();
    const auto size = run.definitions.attributes.add({run.text("size"), run.text(""), OTF2_TYPE_UINT64});
    const auto cycles =
        run.definitions.metric_members.add({.name = run.text("cycles"), .value_type = OTF2_TYPE_UINT64});
    Event begin(EventType::ProgramBegin, 5, {run.text("app").id});
    begin.values = {Value::of(run.text("-v"))};
    Event sample(EventType::Metric, 8, {run.definitions.metrics.add({.members = {cycles}}).id});
    // These are the bytes that end a file.
    sample.values = {Value::of(std::uint64_t{0x0102})};
    run.events[0].insert(run.events[0].begin(), {begin, sample});
    run.events[0][3].attributes = {{size, Value::of(std::uint64_t{70'000})}};
    run.events[0][5].time = run.events[0][4].time;
    return run;
}

/// With only the first events of location 0.
Sample shortened(Sample run, std::size_t events) {
    run.events[0].resize(events);
    return run;
}

/// With the regions that are open at the end of location 0 left at its last time.
Sample closed(Sample run) {
    std::vector<Event>& events = run.events[0];
    std::vector<std::uint64_t> open;
    for (const Event& event : events) {
        if (event.type == EventType::Enter) {
            open.push_back(event[Field::region]);
        } else if (event.type == EventType::Leave) {
            open.pop_back();
        }
    }
    for (; !open.empty(); open.pop_back()) {
        events.push_back(Event(EventType::Leave, events.back().time, {open.back()}));
    }
    return run;
}

TEST_P(DamagedEvents, ACutAtAnyByteIsRefusedOrSalvagedToTheLastWholeEvent) {
    const Sample run = varied();
    std::vector<std::size_t> event_ends;
    for (std::size_t count = 1; count <= run.events[0].size(); ++count) {
        write(shortened(run, count));
        event_ends.push_back(contents(file("traces/0.evt")).size() - end_of_file.size());
    }
    const std::string whole = contents(file("traces/0.evt"));
    for (std::size_t size = 0; size <= event_ends.back() && !HasFailure(); ++size) {
        SCOPED_TRACE(testing::Message() << "cut to " << size << " bytes");
        put_file(file("traces/0.evt"), whole.substr(0, size));
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("--salvage")));

        const auto kept = std::upper_bound(event_ends.begin(), event_ends.end(), size) - event_ends.begin();
        const Sample result = salvaged();
        EXPECT_EQ(result.lines(0), closed(shortened(run, static_cast<std::size_t>(kept))).lines(0));
        EXPECT_EQ(result.lines(1), run.lines(1));
        EXPECT_EQ(result.definitions.locations.rows[0].events, result.events[0].size());
        EXPECT_THAT(said, HasSubstr("0.evt"));
    }
    // The first of the two closing bytes ends a file.
    put_file(file("traces/0.evt"), whole.substr(0, whole.size() - 1));
    EXPECT_EQ(merged().lines(0), run.lines(0));
}

TEST_P(DamagedEvents, ASalvageClosesWhatIsOpenWhateverLeavesWereStray) {
    Sample run = ping();
    run.events[0].clear();
    run.on(0).enter(1, "main").enter(2, "solve").leave(3, "never entered").enter(4, "lost");
    write(run);
    std::filesystem::resize_file(file("traces/0.evt"), contents(file("traces/0.evt")).size() - end_of_file.size() - 1);
    EXPECT_THAT(salvaged().lines(0),
                ElementsAre("1 Enter main", "2 Enter solve", "3 Leave never entered", "3 Leave solve", "3 Leave main"));
    EXPECT_THAT(said, HasSubstr("closed 2 open regions"));
}

/// Location 0 fills two chunks and begins a third.
Sample long_run() {
    Sample run = ping();
    run.events[0].clear();
    run.on(0).enter(10, "main");
    for (Ticks time = 11; time < 20'000; ++time) {
        run.on(0).send(time, 1, 1U << 30U, std::uint64_t{1} << 62U);
    }
    run.on(0).leave(20'000, "main");
    return run;
}

TEST_P(DamagedEvents, ACutAroundAChunkEndKeepsTheChunksBefore) {
    const Sample run = long_run();
    write(run);
    const std::string whole = contents(file("traces/0.evt"));
    ASSERT_EQ(whole.size() / small_chunk, 2);
    for (const std::size_t size : {small_chunk - 1, small_chunk, small_chunk + 1, small_chunk + chunk_header_size,
                                   small_chunk + chunk_header_size + 10, 2 * small_chunk}) {
        SCOPED_TRACE(testing::Message() << "cut to " << size << " bytes");
        put_file(file("traces/0.evt"), whole.substr(0, size));
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("chunk"), HasSubstr("--salvage")));

        const std::size_t last_whole_chunk = (size + 1) / small_chunk - 1;
        const auto kept = from_bytes<std::uint64_t>(whole.substr(last_whole_chunk * small_chunk + 10, 8));
        EXPECT_TRUE(salvaged().events[0] == closed(shortened(run, kept)).events[0]);
    }
}

TEST_P(DamagedEvents, AChunkThatIsLostZeroedOrRepeatedIsNoticed) {
    write(long_run());
    const std::string whole = contents(file("traces/0.evt"));
    const std::string first = whole.substr(0, small_chunk);
    // A file system that lost a block leaves zeros, which read like padding.
    const std::string zeroed_tail = whole.substr(small_chunk, chunk_header_size).append(small_chunk - 18, '\0');
    for (const std::string& second : {std::string(), std::string(small_chunk, '\0'), zeroed_tail, first}) {
        put_file(file("traces/0.evt"), std::string(first).append(second).append(whole, 2 * small_chunk));
        EXPECT_THAT(refusal(), HasSubstr(file("traces/0.evt")));
    }
}

TEST_P(DamagedEvents, SeveralRanksGiveOneMessageOrTheSameSalvage) {
    write(long_run());
    std::filesystem::resize_file(file("traces/0.evt"), small_chunk + 1000);
    std::filesystem::resize_file(file("traces/1.evt"), 40);
    std::vector<std::string> words{"merge", scratch / "run", "-o", scratch / "parallel", "--reader"};
    words.push_back(reader_name({GetParam(), 0}));

    const Outcome refused = froom_mpi(words, 3);
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, testing::ContainsRegex("error: .*traces/[01].evt"));
    EXPECT_EQ(refused.err.find("froom-mpi: error:"), refused.err.rfind("froom-mpi: error:"));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);

    words.insert(words.end(), {"--salvage", "--summary", scratch / "summary.json"});
    EXPECT_EQ(froom_mpi(words, 3).status, 3);
    EXPECT_THAT(contents(scratch / "summary.json"), AllOf(HasSubstr("0.evt"), HasSubstr("1.evt")));
    salvaged();
    EXPECT_TRUE(files_of(scratch / "parallel") == files_of(scratch / "out/merged"));
}

TEST_P(DamagedEvents, AMissingFileIsSalvagedAsAnEmptyLocation) {
    write(ping());
    std::filesystem::remove(file("traces/0.evt"));
    EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("--salvage")));
    const Sample result = salvaged();
    EXPECT_THAT(result.lines(0), IsEmpty());
    EXPECT_EQ(result.lines(1), ping().lines(1));
}

TEST_P(DamagedEvents, ALocationThatDeclaresNoEventsNeedsNoFile) {
    write(shortened(ping(), 0));
    std::filesystem::remove(file("traces/0.evt"));
    const Sample result = merged();
    EXPECT_THAT(result.lines(0), IsEmpty());
    EXPECT_EQ(result.lines(1), ping().lines(1));
}

TEST_P(DamagedEvents, AFolderOrAPipeInPlaceOfTheFileIsRefused) {
    write(ping());
    std::filesystem::remove(file("traces/0.evt"));
    ASSERT_EQ(::mkfifo(file("traces/0.evt").c_str(), 0600), 0);
    EXPECT_THAT(refusal(), HasSubstr(file("traces/0.evt")));
    std::filesystem::remove(file("traces/0.evt"));
    std::filesystem::create_directory(file("traces/0.evt"));
    EXPECT_THAT(refusal(), HasSubstr(file("traces/0.evt")));
}

TEST_P(DamagedEvents, NoCorruptByteCausesACrashOrAnUnreadableResult) {
    write(varied());
    corrupt_each_byte("traces/0.evt");
}

TEST_P(DamagedEvents, AnUnknownEventIsRefusedByItsIdOrDroppedAndCounted) {
    write(ping());
    const std::string unknown = record(201, "new") + record(201, "");
    put_file(file("traces/0.evt"), chunk_of(at_time(10) + enter_main() + unknown + at_time(30) + leave_main(), 4));
    EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("201"), HasSubstr("--salvage")));
    EXPECT_THAT(salvaged().lines(0), ElementsAre("10 Enter main", "30 Leave main"));
    EXPECT_THAT(said, HasSubstr(": 2 in run"));
}

TEST_P(DamagedEvents, AppendedFieldsAreDroppedWithAWarning) {
    write(ping());
    const std::string send = record(14, compressed(1) + compressed(0) + compressed(7) + compressed(8) + "more");
    put_file(file("traces/0.evt"), chunk_of(at_time(10) + send + enter_main() + leave_main(), 3));
    EXPECT_THAT(merged().lines(0), ElementsAre("10 MpiSend 1 MPI_COMM_WORLD 7 8", "10 Enter main", "10 Leave main"));
    EXPECT_THAT(said, AllOf(HasSubstr("warning"), HasSubstr("fields"), HasSubstr(": 1 in run")));
    job.strict = true;
    EXPECT_THAT(refusal(), HasSubstr("--strict"));
}

TEST_P(DamagedEvents, TimeThatStepsBackAfterCorrectionIsHeldAndCounted) {
    Sample run = shortened(ping(), 0);
    run.on(0).call(100, 110, "main").call(120, 300, "main");
    write(run);
    const auto offset = [](Ticks time, std::uint64_t ticks) {
        return record(6, fixed(time) + compressed(ticks) + fixed(0));
    };
    put_file(file("traces/0.def"), chunk_of(offset(100, 50) + offset(120, 10) + offset(300, 10)));
    EXPECT_THAT(merged().lines(0), ElementsAre("150 Enter main", "150 Leave main", "150 Enter main", "310 Leave main"));
    EXPECT_THAT(said, HasSubstr("step back, held at the previous value: 2 in run"));
}

TEST_P(DamagedEvents, ASizeThatLiesIsDamage) {
    write(ping());
    const std::string huge = compressed(0xFFFFFFFE);
    for (const std::string& lie : {
             u8(14) + u8(0xFF) + fixed(std::uint64_t{1} << 60U), // the length of a record
             u8(14) + u8(0xFF) + fixed(undefined64 - 8),         // one that wraps round to before the record
             u8(14) + u8(200), record(14, compressed(1)),        // too short for its fields
             u8(12) + u8(5) + fixed(0, 5),                       // five bytes for 32 bits
             record(6, huge) + enter_main(),                     // attributes
             record(31, compressed(0) + u8(200)),                // metric values
             record(83, compressed(0) + huge),                   // program arguments
         }) {
        SCOPED_TRACE(testing::PrintToString(lie));
        put_file(file("traces/0.evt"), chunk_of(at_time(10) + enter_main() + lie + leave_main(), 3));
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("--salvage")));
        EXPECT_THAT(salvaged().lines(0), ElementsAre("10 Enter main", "10 Leave main"));
    }
}

} // namespace
} // namespace froom::test::damage
