#pragma once

// What the tests of damaged input share. They merge in this process, since some merge thousands of times.

#include "froom/froom.hpp"
#include "support/program.hpp"
#include "support/sample.hpp"

#include <filesystem>

namespace froom::test::damage {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline constexpr std::size_t chunk_header_size = 18;
inline constexpr std::size_t small_chunk = 256U << 10U;
inline const std::string end_of_file = "\x02\x01";

inline std::string fixed(std::uint64_t value, std::size_t width = 8) {
    std::string bytes;
    for (; width != 0; --width, value >>= 8U) {
        bytes += static_cast<char>(value);
    }
    return bytes;
}
inline std::string u8(std::uint64_t value) {
    return fixed(value, 1);
}
inline std::string compressed(std::uint64_t value) {
    const auto width = static_cast<std::size_t>((std::bit_width(value) + 7) / 8);
    return u8(width) + fixed(value, width);
}
inline std::string record(std::uint64_t id, const std::string& fields) {
    return u8(id) + u8(fields.size()) + fields;
}
inline std::string at_time(Ticks time) {
    return u8(5) + fixed(time);
}
/// A whole file of one chunk.
inline std::string chunk_of(const std::string& records, std::uint64_t events = 0) {
    return "\x03\x42" + fixed(1) + fixed(events) + records + end_of_file;
}

/// Two ranks that exchange a message inside "main", which is region 0. "solve" is region 1.
inline Sample ping() {
    Sample run;
    run.add_ranks(2);
    run.on(0).enter(10, "main").call(12, 18, "solve").send(20, 1).leave(30, "main");
    run.on(1).enter(11, "main").receive(25, 0).leave(31, "main");
    return run;
}

/// An archive "run" to be damaged, and merges of it with each reader.
class DamagedRun : public testing::TestWithParam<Reader> {
protected:
    [[nodiscard]] std::string file(const std::string& name) const { return scratch / ("run/" + name); }

    void write(const Sample& run) const {
        std::filesystem::remove_all(scratch / "run");
        run.write(scratch / "run", small_chunk);
    }

    /// Adds records at the end of a file.
    void append(const std::string& name, const std::string& records) const {
        const std::string whole = contents(file(name));
        put_file(file(name), whole.substr(0, whole.size() - end_of_file.size()) + records + end_of_file);
    }

    /// The status is the program's. `err` holds the warnings and the error.
    Outcome merge(bool salvage) {
        std::filesystem::remove_all(scratch / "out");
        std::filesystem::create_directory(scratch / "out");
        job.reader = GetParam();
        job.salvage = salvage;
        Outcome outcome;
        testing::internal::CaptureStderr();
        try {
            outcome.status = run(Ranks(), job).incomplete ? 3 : 0;
        } catch (const std::exception& error) {
            outcome = {.status = 1, .err = error.what()};
        }
        outcome.err.insert(0, testing::internal::GetCapturedStderr());
        return outcome;
    }

    /// Expects a failure that leaves nothing, and returns its message.
    std::string refusal(bool salvage = false) {
        const Outcome outcome = merge(salvage);
        EXPECT_EQ(outcome.status, 1) << outcome.err;
        EXPECT_TRUE(std::filesystem::is_empty(scratch / "out"));
        return outcome.err;
    }

    /// Expects a merge that ends with this status, and reads it. Its warnings stay in `said`.
    Sample merged(int status = 0) {
        const Outcome outcome = merge(status == 3);
        EXPECT_EQ(outcome.status, status) << outcome.err;
        said = outcome.err;
        return Sample::read(scratch / "out/merged");
    }
    Sample salvaged() { return merged(3); }

    /// Sets each byte of a file to a few other values. Each merge must be refused by name, or give a readable archive.
    void corrupt_each_byte(const std::string& name) {
        const std::string whole = contents(file(name));
        std::size_t refused = 0;
        for (std::size_t at = 0; at < whole.size() && !HasFailure(); ++at) {
            for (const char value : {static_cast<char>(whole[at] + 3), '\xFF'}) {
                SCOPED_TRACE(testing::Message() << name << ", byte " << at << " set to " << int{value});
                put_file(file(name), std::string(whole).replace(at, 1, 1, value));
                if (const Outcome outcome = merge(false); outcome.status == 0) {
                    EXPECT_NO_THROW(Sample::read(scratch / "out/merged"));
                } else {
                    ++refused;
                    EXPECT_THAT(outcome.err, HasSubstr(scratch / "run"));
                    EXPECT_TRUE(std::filesystem::is_empty(scratch / "out"));
                }
            }
        }
        EXPECT_GT(refused, 0);
        put_file(file(name), whole);
    }

    Scratch scratch;
    Job job{.inputs = {{.path = scratch / "run"}},
            .outputs = {{.path = scratch / "out/merged"}},
            .sync = false,
            .quiet = true};
    std::string said;
};

inline std::string reader_name(const testing::TestParamInfo<Reader>& reader) {
    return reader.param == Reader::own ? "own" : "libotf2";
}

#define FROOM_WITH_BOTH_READERS(SUITE)                                                                                 \
    using SUITE = DamagedRun;                                                                                          \
    INSTANTIATE_TEST_SUITE_P(Readers, SUITE, testing::Values(Reader::own, Reader::libotf2), reader_name)

} // namespace froom::test::damage
