#include "otf2/anchor_file.hpp"
#include "support/every_definition.hpp"
#include "support/program.hpp"

namespace froom::test {
namespace {

std::vector<Bytes> rows_of(Definitions definitions) {
    std::vector<Bytes> rows;
    for_each_table(definitions, [&](auto& table) {
        EXPECT_NE(table.size(), 0U);
        for (auto& row : table) {
            if constexpr (requires { row.properties; }) { // as a list, they would be copied with their padding
                rows.push_back(to_bytes(std::exchange(row.properties, {}).at(0)));
            }
            rows.push_back(to_bytes(row));
        }
    });
    return rows;
}

TEST(DefinitionFiles, KeepEveryFieldOfEveryRecord) {
    const Scratch scratch;
    Sample run = every_definition();
    run.anchor = {"tool 1.0", "machine", "description", {{"TOOL::MODE", "fast"}}};
    run.write(scratch / "run");
    const Sample read = Sample::read(scratch / "run");
    EXPECT_EQ(rows_of(read.definitions), rows_of(run.definitions));
    EXPECT_EQ(to_bytes(read.definitions.strings), to_bytes(run.definitions.strings));
    EXPECT_EQ(read.definitions.clock.realtime, run.definitions.clock.realtime);
    EXPECT_EQ(to_bytes(read.anchor), to_bytes(run.anchor));
}

TEST(DefinitionFiles, MayEndWithAnyRoomLeftInTheChunk) {
    // libotf2's own flush crashes when exactly one byte is left.
    constexpr std::size_t first = 200'000;
    for (std::size_t length = OTF2_CHUNK_SIZE_MIN - first - 75; length < OTF2_CHUNK_SIZE_MIN - first - 40; ++length) {
        const Scratch scratch;
        Sample run;
        run.text(std::string(first, 'a'));
        run.text(std::string(length, 'b'));
        run.write(scratch / "run");
        ASSERT_EQ(Sample::read(scratch / "run").definitions.strings[Ref<String>(1)].size(), length);
    }
}

TEST(DefinitionFiles, HaveTheSmallestChunksThatFit) {
    for (const auto& [length, chunk] : {std::pair(10U, 256U << 10U), std::pair(600'000U, 768U << 10U)}) {
        const Scratch scratch;
        Sample run;
        run.text(std::string(length, 'a'));
        run.write(scratch / "run");
        EXPECT_EQ(otf2::AnchorFile(scratch / "run/traces.otf2").layout.definition_chunk, chunk);
    }
}

} // namespace
} // namespace froom::test
