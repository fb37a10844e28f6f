#include "otf2/fused_copy.hpp"
#include "support/program.hpp"

#include <numeric>
#include <random>

namespace froom::test {
namespace translating_reader_tests {
namespace {

using namespace otf2;

constexpr std::uint64_t chunk = 1U << 16U;
constexpr Ticks start = Ticks{1} << 50U;

/// Dense calls of regions that share slots of the cache, with a flush now and then. Returns the time of the last.
Ticks write_calls(const std::string& path, std::mt19937_64& random) {
    EventWriter writer(path, chunk);
    Ticks time = start;
    for (int count = 0; count < 20'000; ++count) {
        time += random() % 200;
        Event event(random() % 2 == 0 ? EventType::Enter : EventType::Leave, time,
                    {random() % 300 + (random() % 50 == 0 ? 1U << 16U : 0)});
        if (random() % 2000 == 0) {
            event = Event(EventType::BufferFlush, time, {time + random() % 500'000});
        }
        writer.put(event);
    }
    writer.finish();
    return time;
}

TEST(TranslatingReader, GivesTheEventsOfTheGeneralPathUnderAnyDrift) {
    std::mt19937_64 random(1);
    std::vector<std::uint32_t> ids(70'000);
    std::iota(ids.begin(), ids.end(), 200U);
    Translation translation;
    translation.ids[index_of(Kind::region)] = IdMap({}, ids);

    for (const std::int64_t drift : {0, 1, -3, 40, -700, 9'000, -200'000, -900'000}) {
        SCOPED_TRACE(drift);
        const Scratch scratch;
        const Ticks length = write_calls(scratch / "in.evt", random) - start;
        LocalDefinitions local{
            .offsets = {{start + 500, 7}, {start + length / 3, 7 + drift}, {start + length - 500, 0}},
            .has_tables = true};
        local.tables[index_of(Kind::region)].dense = {3, 299, 0, undefined32};
        // The last events lie beyond the range of the timer.
        translation.time = TimeMap(start, undefined64 - length + 10'000, 1, 1);

        const auto copy = [&](const std::string& name, auto loop) {
            Pass pass;
            ChunkFile file(io::File::open(scratch / "in.evt"), io::file_size(scratch / "in.evt").value(), chunk);
            EventReader reader(file, local, pass, false);
            Translator translator(translation, 0);
            EventWriter writer(scratch / name, chunk);
            loop(reader, translator, writer);
            EXPECT_EQ(writer.finish().events, 20'000);
            translator.report(pass.findings);
            return std::pair(contents(scratch / name), to_bytes(pass.findings));
        };
        const auto general = copy("general.evt", [](EventReader& reader, Translator& translator, EventWriter& writer) {
            for (Event event; reader.next(event);) {
                translator.translate(event);
                writer.put(event);
            }
        });
        const auto in_runs = copy("runs.evt", [](EventReader& reader, Translator& translator, EventWriter& writer) {
            TranslatingReader(reader, translator).deliver(writer);
        });
        EXPECT_TRUE(in_runs == general);
        EXPECT_TRUE(copy("fused.evt", fused_copy) == general);
    }
}

} // namespace
} // namespace translating_reader_tests
} // namespace froom::test
