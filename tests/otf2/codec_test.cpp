#include "otf2/archive_stream.hpp"
#include "otf2/event_reader.hpp"
#include "otf2/event_writer.hpp"
#include "otf2/library.hpp"
#include "otf2/library_events.hpp"
#include "otf2/random_events.hpp"
#include "support/program.hpp"
#include "support/sample.hpp"

#include <numeric>
#include <set>

// Some events are deprecated, but inputs have them.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace froom::test {
namespace {

using namespace otf2;

constexpr std::uint64_t small_chunk = OTF2_CHUNK_SIZE_MIN;
constexpr std::size_t events_of_three_chunks = 30'000;

template <class... Parameters>
OTF2_ErrorCode write_with(OTF2_ErrorCode (*write)(OTF2_EvtWriter*, OTF2_AttributeList*, OTF2_TimeStamp, Parameters...),
                          OTF2_EvtWriter* writer, OTF2_AttributeList* list, const Event& event) {
    if constexpr ((std::is_pointer_v<Parameters> || ...)) {
        std::vector<OTF2_Type> types;
        std::vector<OTF2_MetricValue> numbers;
        std::vector<OTF2_StringRef> strings;
        for (const Value& value : event.values) {
            types.push_back(value.type);
            numbers.push_back({.unsigned_int = value.bits});
            strings.push_back(static_cast<OTF2_StringRef>(value.bits));
        }
        const auto first = static_cast<std::uint32_t>(event.fields[0]);
        const auto count = static_cast<std::uint8_t>(types.size());
        if constexpr (sizeof...(Parameters) == 4) {
            return write(writer, list, event.time, first, count, types.data(), numbers.data());
        } else {
            return write(writer, list, event.time, first, count, strings.data());
        }
    } else {
        return [&]<std::size_t... slot>(std::index_sequence<slot...>) {
            return write(writer, list, event.time, static_cast<Parameters>(event.fields[slot])...);
        }
        (std::index_sequence_for<Parameters...>());
    }
}

void write_event(OTF2_EvtWriter* writer, const Event& event) {
    const Handle<OTF2_AttributeList, OTF2_AttributeList_Delete> list(OTF2_AttributeList_New());
    for (const auto& [attribute, value] : event.attributes) {
        OTF2_AttributeList_AddAttribute(list.get(), attribute.id, value.type, to_library(value));
    }
    OTF2_ErrorCode code = OTF2_ERROR_INVALID;
    switch (event.type) {
#define FROOM_ROW(ID, NAME, ...)                                                                                       \
    case EventType::NAME:                                                                                              \
        code = write_with(OTF2_EvtWriter_##NAME, writer, list.get(), event);                                           \
        break;
        FROOM_LIBRARY_EVENTS(FROOM_ROW)
#undef FROOM_ROW
    default:
        break;
    }
    ASSERT_EQ(code, OTF2_SUCCESS);
}

/// A rotation of the ids below `ids` for every kind, dense and sparse in turn, and four clock offsets.
void write_tables_and_offsets(OTF2_DefWriter* writer, std::uint64_t ids, const std::vector<Event>& events) {
    for (OTF2_MappingType kind = 0; kind < OTF2_MAPPING_MAX; ++kind) {
        const Handle<OTF2_IdMap, OTF2_IdMap_Free> map(
            OTF2_IdMap_Create(kind % 2 == 0 ? OTF2_ID_MAP_SPARSE : OTF2_ID_MAP_DENSE, ids));
        for (std::uint64_t id = 0; id < ids / 2; ++id) {
            OTF2_IdMap_AddIdPair(map.get(), id, (id + kind + 1) % (ids / 2));
        }
        OTF2_DefWriter_WriteMappingTable(writer, kind, map.get());
    }
    const std::array<std::int64_t, 4> offsets{-70'001, -69'000, 1'234, -5};
    for (std::size_t at = 0; at < offsets.size(); ++at) {
        OTF2_DefWriter_WriteClockOffset(writer, events[events.size() * (at + 1) / 6].time, offsets[at], 0);
    }
}

/// Location 0 of an archive, written by libotf2. With `mapped_ids`, it has mapping tables and clock offsets.
ArchiveLayout written_by_libotf2(const std::string& folder, const std::vector<Event>& events,
                                 std::uint64_t mapped_ids) {
    const Handle<OTF2_Archive, OTF2_Archive_Close> archive(
        OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, small_chunk, small_chunk, OTF2_SUBSTRATE_POSIX,
                          OTF2_COMPRESSION_NONE));
    static constexpr OTF2_FlushCallbacks flush{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive.get(), &flush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive.get());
    OTF2_Archive_OpenEvtFiles(archive.get());
    OTF2_Archive_OpenDefFiles(archive.get());
    OTF2_EvtWriter* writer = OTF2_Archive_GetEvtWriter(archive.get(), 0);
    for (const Event& event : events) {
        write_event(writer, event);
    }
    OTF2_DefWriter* definitions = OTF2_Archive_GetDefWriter(archive.get(), 0);
    if (mapped_ids != 0) {
        write_tables_and_offsets(definitions, mapped_ids, events);
    }
    return {folder + "/traces", small_chunk, small_chunk};
}

LocationFiles files_in(const ArchiveLayout& layout) {
    return {0, 1, io::stamp_of(layout.events(0)), io::stamp_of(layout.local_definitions(0))};
}

struct Collector final : EventSink {
    void put(Event& event) override { events.push_back(event); }
    std::vector<Event> events;
};

std::vector<Event> read_by_libotf2(const ArchiveLayout& layout) {
    Collector collector;
    Pass pass;
    read_with_library(layout, files_in(layout), undefined64, collector, pass);
    return collector.events;
}

std::vector<Event> read_by_us(const ArchiveLayout& layout) {
    const LocationFiles files = files_in(layout);
    ChunkFile definitions(io::File::open(layout.local_definitions(0)), files.definition_bytes(), small_chunk);
    const LocalDefinitions local = read_local_definitions(definitions);
    ChunkFile file(io::File::open(layout.events(0)), files.event_bytes(), small_chunk);
    Pass pass;
    EventReader reader(file, local, pass, false);
    std::vector<Event> events;
    for (Event event; reader.next(event);) {
        events.push_back(event);
    }
    return events;
}

ArchiveLayout written_by_us(const std::string& folder, const std::vector<Event>& events) {
    Sample sample;
    sample.add_ranks(1);
    sample.events[0] = events;
    sample.write(folder, small_chunk);
    return {folder + "/traces", small_chunk, small_chunk};
}

void expect_same(const std::vector<Event>& found, const std::vector<Event>& wanted) {
    ASSERT_EQ(found.size(), wanted.size());
    const auto differing = std::mismatch(found.begin(), found.end(), wanted.begin()).first;
    EXPECT_TRUE(differing == found.end()) << "event " << differing - found.begin() << ", a " << differing->spec().name;
}

class Codec : public testing::TestWithParam<unsigned> {
protected:
    Scratch scratch;
};

TEST_P(Codec, ReadsWhatLibotf2Writes) {
    const auto events =
        RandomEvents(GetParam(), undefined32).stream(events_of_three_chunks, GetParam() == 0 ? 0 : 1ULL << 63U);
    std::set<EventType> types;
    std::for_each(events.begin(), events.end(), [&](const Event& event) { types.insert(event.type); });
    ASSERT_EQ(types.size(), library_event_types.size());
    const ArchiveLayout layout = written_by_libotf2(scratch / "run", events, 0);
    ASSERT_GT(files_in(layout).event_bytes(), 2 * small_chunk);
    expect_same(read_by_us(layout), events);
}

TEST_P(Codec, WritesWhatLibotf2Reads) {
    const auto events =
        RandomEvents(GetParam() + 100, undefined32).stream(events_of_three_chunks, GetParam() == 0 ? 0 : 1ULL << 63U);
    const ArchiveLayout layout = written_by_us(scratch / "run", events);
    ASSERT_GT(files_in(layout).event_bytes(), 2 * small_chunk);
    expect_same(read_by_libotf2(layout), events);
}

TEST_P(Codec, ReadsBackTheEventsThatLibotf2MayNotKnow) {
    const auto events = RandomEvents(GetParam() + 150, undefined32, all_event_types).stream(5'000, 0);
    expect_same(read_by_us(written_by_us(scratch / "run", events)), events);
}

TEST_P(Codec, AppliesTablesAndOffsetsAsLibotf2Does) {
    const auto events = RandomEvents(GetParam() + 200, 400).stream(5'000, (1ULL << 55U) + 1);
    const ArchiveLayout layout = written_by_libotf2(scratch / "run", events, 400);
    const auto ours = read_by_us(layout);
    EXPECT_NE(ours.front().time, events.front().time);
    expect_same(ours, read_by_libotf2(layout));
}

TEST_P(Codec, FusedLoopAndRunsWriteTheBytesOfTheGeneralPath) {
    const auto events = RandomEvents(GetParam() + 300, 400).stream(events_of_three_chunks, 1ULL << 55U);
    const ArchiveLayout layout = written_by_libotf2(scratch / "run", events, 400);
    auto translation = std::make_shared<Translation>();
    std::vector<std::uint32_t> new_ids(390); // the last ten refer to nothing
    std::iota(new_ids.begin(), new_ids.end(), 65'400U);
    translation->ids.fill(IdMap({}, new_ids));
    translation->ids[index_of(Kind::io_paradigm)] = IdMap({}, {3, 2, 1});
    translation->time = TimeMap(1ULL << 54U, 7, 1'000'000'007, GetParam() % 2 == 0 ? 1'000'000'007 : 2'500'000'001);
    const ArchiveStream stream({std::make_shared<ArchiveAccess>(ArchiveAccess{layout}), translation, files_in(layout)});

    Pass fused;
    OpenFolders folders;
    ASSERT_EQ(copy_events(*stream.stored(), scratch / "fused.evt", small_chunk, folders, fused).value().events,
              events.size());
    Pass general;
    EventWriter writer(scratch / "general.evt", small_chunk);
    Translator translator(*translation, 0);
    for (Event event : read_by_us(layout)) {
        translator.translate(event);
        writer.put(event);
    }
    translator.report(general.findings);
    writer.finish();
    Pass in_runs;
    EventWriter run_writer(scratch / "runs.evt", small_chunk);
    stream.read(run_writer, in_runs);
    run_writer.finish();

    EXPECT_TRUE(contents(scratch / "runs.evt") == contents(scratch / "general.evt"));
    EXPECT_EQ(to_bytes(in_runs.findings), to_bytes(general.findings));
    EXPECT_TRUE(contents(scratch / "fused.evt") == contents(scratch / "general.evt"));
    EXPECT_EQ(to_bytes(fused.findings), to_bytes(general.findings));
}

INSTANTIATE_TEST_SUITE_P(Seeds, Codec, testing::Values(0, 1, 2));

TEST(ChunkEnds, HoldForEveryRoomThatIsLeft) {
    // A call takes 22 bytes here, and the first event moves all of them by one byte more each time.
    constexpr std::size_t calls = small_chunk / 22 - 3;
    for (std::size_t arguments = 0; arguments < 48; ++arguments) {
        std::vector<Event> events{{EventType::ProgramBegin, 0, {0}}};
        events[0].values.assign(arguments + 20, {OTF2_TYPE_STRING, 0});
        for (Ticks time = 1; time <= 2 * calls; ++time) {
            events.emplace_back(time % 2 == 1 ? EventType::Enter : EventType::Leave, time,
                                std::initializer_list<std::uint64_t>{0});
        }
        const Scratch scratch;
        expect_same(read_by_libotf2(written_by_us(scratch / "ours", events)), events);
        if (arguments % 12 == 0) {
            expect_same(read_by_us(written_by_libotf2(scratch / "theirs", events, 0)), events);
        }
    }
}

TEST(BigEndianFile, IsReadAsLibotf2ReadsIt) {
    using namespace std::string_literals;
    const Scratch scratch;
    const ArchiveLayout layout = written_by_us(scratch / "run", {});
    const std::string header = "\x03\x23"s + "\0\0\0\0\0\0\0\x01"s + "\0\0\0\0\0\0\0\x02"s;
    const std::string time = "\x05\x01\x02\x03\x04\x05\x06\x07\x08"s;
    const std::string attribute = "\x06\x07\x01\x01\x01\x09\x02\x12\x34"s;
    const std::string enter = "\x0c\x02\x01\x02"s;
    const std::string send = "\x0e\x08\x00\xff\x01\x07\x03\x0a\x0b\x0c"s;
    put_file(layout.events(0), header + time + attribute + enter + send + "\x02\x01");

    std::vector<Event> wanted{{EventType::Enter, 0x0102030405060708, {0x0102}},
                              {EventType::MpiSend, 0x0102030405060708, {0, undefined32, 7, 0x0a0b0c}}};
    wanted[0].attributes.push_back({Ref<Attribute>(9), {OTF2_TYPE_UINT16, 0x1234}});
    expect_same(read_by_us(layout), wanted);
    expect_same(read_by_libotf2(layout), wanted);
}

} // namespace
} // namespace froom::test
