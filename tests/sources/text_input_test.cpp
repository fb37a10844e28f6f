#include "sources/converted.hpp"
#include "sources/line_reader.hpp"

#include <lz4.h>
#include <xxhash.h>
#include <zlib.h>
#include <zstd.h>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string gzipped(const std::string& text) {
    const Scratch scratch;
    gzFile file = gzopen((scratch / "packed").c_str(), "wb1");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return contents(scratch / "packed");
}

std::string zstd_packed(const std::string& text) {
    std::string packed(ZSTD_compressBound(text.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
    return packed;
}

/// As lz4-java writes it.
std::string lz4_packed(const std::string& text) {
    constexpr std::size_t block_size = 32768;
    std::string packed;
    for (std::size_t at = 0; at < text.size(); at += block_size) {
        const std::string plain = text.substr(at, block_size);
        std::string block(2 * block_size, '\0');
        block.resize(static_cast<std::size_t>(LZ4_compress_default(
            plain.data(), block.data(), static_cast<int>(plain.size()), static_cast<int>(block.size()))));
        packed += "LZ4Block%";
        for (const std::size_t word :
             {block.size(), plain.size(), std::size_t{XXH32(plain.data(), plain.size(), 0x9747B28C) & 0x0FFFFFFFU}}) {
            for (unsigned shift = 0; shift < 32; shift += 8) {
                packed += static_cast<char>(word >> shift);
            }
        }
        packed += block;
    }
    return packed;
}

std::string numbered_lines() {
    std::string text;
    for (int number = 0; number < 100'000; ++number) {
        text += fmt::format("line {}\r\n", number);
    }
    return text;
}

/// Adds to `text` until the end or an exception.
void unpack_into(std::string& text, const std::string& content) {
    const Scratch scratch;
    put_file(scratch / "file", content);
    sources::TextInput input(scratch / "file");
    for (std::string_view block; !(block = input.next_block()).empty();) {
        text += block;
    }
}

Lines lines_in(const std::string& content, std::size_t longest = sources::LineReader::default_longest) {
    const Scratch scratch;
    put_file(scratch / "file", content);
    Pass pass;
    sources::LineReader reader(scratch / "file", pass, longest);
    Lines lines;
    while (const auto line = reader.next()) {
        lines.emplace_back(*line);
    }
    return lines;
}

TEST(TextInput, UnpacksFilesThatWereJoined) {
    const std::string text = numbered_lines();
    for (const auto pack : {gzipped, zstd_packed, lz4_packed}) {
        std::string found;
        unpack_into(found, pack(text) + pack("more"));
        EXPECT_TRUE(found == text + "more");
    }
}

TEST(TextInput, GivesWhatPrecedesACutAndThenThrows) {
    const std::string text = numbered_lines();
    for (const auto pack : {gzipped, zstd_packed, lz4_packed}) {
        const std::string packed = pack(text);
        std::string found;
        EXPECT_THROW(unpack_into(found, packed.substr(0, packed.size() - 100)), sources::CutShort);
        EXPECT_GT(found.size(), text.size() / 2);
        EXPECT_TRUE(text.starts_with(found));
    }
}

TEST(TextInput, NoticesCorruptData) {
    for (const auto pack : {gzipped, lz4_packed}) {
        std::string packed = pack(numbered_lines());
        packed[packed.size() / 2] ^= 1;
        std::string found;
        EXPECT_THROW(unpack_into(found, packed), Damage);
    }
}

TEST(LineReader, TakesEveryLineEndAndDropsTheByteOrderMark) {
    EXPECT_THAT(lines_in("\xEF\xBB\xBFone\r\n\r\ntwo\rthree\nfour"), ElementsAre("one", "", "two", "three", "four"));
}

TEST(LineReader, JoinsLinesAndLineEndsAcrossBlocks) {
    const std::string filler((1U << 18U) - 1, 'x');
    EXPECT_TRUE(lines_in(filler + "\r\n" + filler + filler + "\n") == Lines({filler, filler + filler}));
}

TEST(LineReader, RefusesALineBeyondItsLimit) {
    constexpr std::size_t limit = 1U << 20U;
    EXPECT_EQ(lines_in(std::string(limit, 'x'), limit).size(), 1);
    EXPECT_THAT([] { lines_in("\n" + std::string(limit + 1, 'x'), limit); },
                testing::ThrowsMessage<Error>(HasSubstr("line 2: the line is longer than 1 MiB")));
}

TEST(SourceKind, IsToldFromTheContentThroughCompressionAndAByteOrderMark) {
    const std::map<std::string, std::string> creators{
        {"\n [{\"ph\":\"i\",\"ts\":1}]", "Chrome trace JSON"},
        {R"({"Timestamp":1,"Event":"SparkListenerApplicationEnd"})", "Spark"},
        {"#!\n%EventDef PajeDefineStateType 1\n% Name string\n%EndEventDef\n", "Pajé"}};
    for (const auto& [text, creator] : creators) {
        for (const std::string& content : {text, "\xEF\xBB\xBF" + text, gzipped(text), zstd_packed(text)}) {
            EXPECT_EQ(Converted(content).trace.anchor.creator, creator);
        }
    }
}

TEST(SourceKind, NamesWhatIsNotRead) {
    using namespace std::string_literals;
    EXPECT_THAT(refusal_of(" \n"), HasSubstr("log is empty"));
    EXPECT_THAT(refusal_of("Profiling...\n{\"traceEvents\":[]}"), HasSubstr("with other text above it"));
    EXPECT_THAT(refusal_of("// timeline\n[{\"ph\":\"i\"}]"), HasSubstr("with other text above it"));
    EXPECT_THAT(refusal_of("\177ELF\2\1\1\0\0\0"s), HasSubstr("log is a binary file"));
    EXPECT_THAT(refusal_of("\xFD\x37zXZ\0"s), HasSubstr("log is packed with xz"));
    EXPECT_THAT(refusal_of("\xFF\xFE[\0{\0"s), HasSubstr("log is in UTF-16"));
}

} // namespace
} // namespace froom::test
