#pragma once

// What the fuzz targets of the chunk codec check, beyond the absence of crashes.

#include "model/error.hpp"
#include "otf2/fused_copy.hpp"

#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <numeric>

namespace froom::fuzz {

inline void require(bool holds, const char* claim) {
    if (!holds) {
        std::cerr << "It does not hold that " << claim << ".\n";
        std::abort();
    }
}

/// A path in $TMPDIR whose file goes with this object.
struct Temporary {
    explicit Temporary(const char* name)
        : path(std::filesystem::temp_directory_path() / fmt::format("froom-fuzz-{}-{}", ::getpid(), name)) {}
    Temporary(const Temporary&) = delete;
    Temporary& operator=(const Temporary&) = delete;
    ~Temporary() { ::unlink(path.c_str()); }

    std::string path;
};

/// The input of a target: a file, and then one byte of settings, so that any sound file is a seed as it is.
struct Case {
    Case(const std::uint8_t* data, std::size_t size)
        : file(reinterpret_cast<const char*>(data), size == 0 ? 0 : size - 1),
          settings(size == 0 ? 0 : data[size - 1]) {}

    /// Tiny chunks bring their ends within reach of short inputs. The two highest bits pick the time map.
    enum Flag : unsigned { tiny_input_chunks = 2, tiny_output_chunks = 4, skip_unknown = 8, tables = 16, offsets = 32 };

    [[nodiscard]] bool has(Flag flag) const { return (settings & flag) != 0; }
    [[nodiscard]] std::uint64_t input_chunk() const { return has(tiny_input_chunks) ? 128 : otf2::default_event_chunk; }
    [[nodiscard]] std::uint64_t output_chunk() const { return has(tiny_output_chunks) ? 128 : 1U << 16U; }
    [[nodiscard]] std::size_t time_map() const { return settings >> 6U; }

    std::string_view file;
    unsigned settings;
};

/// Ids of every encoded width and references to nothing, shifted ranks, and one of four ways to move time.
inline const Translation& translation_for(const Case& given) {
    static const auto translations = [] {
        std::vector<std::uint32_t> ids(300);
        std::iota(ids.rbegin(), ids.rend(), 0);
        ids[3] = 70'000;
        ids[4] = 20'000'000;
        ids[5] = undefined32;
        std::vector<Translation> all;
        for (const TimeMap& time :
             {TimeMap(), TimeMap(1000, 10, 1, 1), TimeMap(500, 1U << 20U, 2'400'000'000, 2'400'003'100),
              TimeMap(0, 0, 1000, 3'000'000'001)}) {
            Translation& translation = all.emplace_back();
            translation.ids.fill(IdMap({}, ids));
            translation.ids[index_of(Kind::io_paradigm)] = IdMap({}, {1, 0});
            translation.comm_ranks.by_owner = IdMap({}, {16});
            translation.time = time;
        }
        return all;
    }();
    return translations.at(given.time_map());
}

/// All that a copy shows of itself.
struct Copy {
    std::string bytes;
    std::string error;
    Bytes findings;
    Bytes extent;
    friend bool operator==(const Copy&, const Copy&) = default;
};

template <class Loop>
Copy copy_with(Loop loop, otf2::ChunkFile file, const otf2::LocalDefinitions& local, const Case& given,
               const std::string& path) {
    Pass pass;
    otf2::EventReader reader(file, local, pass, given.has(Case::skip_unknown));
    Translator translator(translation_for(given), 0);
    otf2::EventWriter writer(path, given.output_chunk());
    Copy copy;
    try {
        loop(reader, translator, writer);
    } catch (const Error& error) {
        copy.error = error.what();
    }
    reader.report(pass.findings, "");
    translator.report(pass.findings);
    copy.findings = to_bytes(pass.findings);
    copy.extent = to_bytes(writer.finish());
    copy.bytes = io::read_file(path, undefined64);
    return copy;
}

/// The fused copy, runs and the general path must write the same bytes, count the same and fail alike, and what they
/// wrote must read back as the events that went in.
inline void compare_paths(std::string_view events, const otf2::LocalDefinitions& local, const Case& given) {
    const Temporary input("in.evt");
    const Temporary output("out.evt");
    io::write_file(input.path, events);
    const auto open = [&] { return otf2::ChunkFile(io::File::open(input.path), events.size(), given.input_chunk()); };
    const Copy fused = copy_with(otf2::fused_copy, open(), local, given, output.path);
    std::filesystem::remove(output.path);

    const auto in_runs = [](otf2::EventReader& reader, Translator& translator, otf2::EventWriter& writer) {
        otf2::TranslatingReader(reader, translator).deliver(writer);
    };
    require(copy_with(in_runs, open(), local, given, output.path) == fused, "runs agree with the fused copy");
    std::filesystem::remove(output.path);

    std::vector<Event> written;
    const auto general_path = [&](otf2::EventReader& reader, Translator& translator, otf2::EventWriter& writer) {
        for (Event event; reader.next(event);) {
            translator.translate(event);
            writer.put(event);
            written.push_back(event);
        }
    };
    require(copy_with(general_path, open(), local, given, output.path) == fused, "both paths agree");

    Pass pass;
    const otf2::LocalDefinitions none;
    otf2::ChunkFile file(io::File::open(output.path), fused.bytes.size(), given.output_chunk());
    otf2::EventReader reader(file, none, pass, false);
    Event event;
    for (const Event& expected : written) {
        require(reader.next(event) && event == expected, "each event reads back");
    }
    require(!reader.next(event), "nothing else reads back");
}

} // namespace froom::fuzz
