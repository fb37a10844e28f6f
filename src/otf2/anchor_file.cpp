#include "otf2/anchor_file.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "otf2/format.hpp"
#include "otf2/id_resolver.hpp"

#include <cstdlib>

namespace froom::otf2 {
namespace {

[[noreturn]] void refuse_anchor(const std::string& path, std::string_view flaw) {
    throw Damage(fmt::format("{} is not a usable OTF2 anchor: {}.", path, flaw), skip_input_remedy);
}

/// libotf2 allocates by the anchor's count of properties, and reads the header without looking at the size.
void check_framing(const std::string& path) {
    constexpr std::uint64_t size_limit = 16U << 20U;
    constexpr std::size_t version_at = 7;
    constexpr std::size_t texts_at = 46;
    const auto size = io::file_size(path);
    if (!size || *size == 0 || *size > size_limit) {
        refuse_anchor(path, !size ? "it is missing" : *size == 0 ? "it is empty" : "it is far too large");
    }
    const std::string bytes = io::read_file(path, size_limit);
    if (bytes.size() > texts_at && bytes.compare(2, 4, "OTF2") != 0) {
        refuse_anchor(path, "it does not begin like one");
    }
    std::size_t at = texts_at;
    for (int text = 0; text < 3; ++text) {
        at = bytes.find('\0', at) + 1;
        if (at == 0) {
            refuse_anchor(path, fmt::format("it ends at byte {}", bytes.size()));
        }
    }
    std::uint32_t properties = 0;
    if (bytes[version_at] != 1 && at + sizeof properties <= bytes.size()) {
        std::memcpy(&properties, &bytes[at], sizeof properties);
        if ((bytes[1] == big_endian ? __builtin_bswap32(properties) : properties) > bytes.size() - at) {
            refuse_anchor(path, "it counts more properties than it can hold");
        }
    }
}

void free_memory(void* memory) {
    std::free(memory);
}

/// Calls a getter that allocates its text.
template <class Get>
std::string take_text(Get get) {
    char* text = nullptr;
    get(&text);
    const Handle<char, free_memory> owner(text);
    return text == nullptr ? "" : text;
}

Anchor read_texts(OTF2_Reader* reader) {
    Anchor anchor{take_text([&](char** text) { OTF2_Reader_GetCreator(reader, text); }),
                  take_text([&](char** text) { OTF2_Reader_GetMachineName(reader, text); }),
                  take_text([&](char** text) { OTF2_Reader_GetDescription(reader, text); }),
                  {}};
    std::uint32_t count = 0;
    char** names = nullptr;
    OTF2_Reader_GetPropertyNames(reader, &count, &names);
    const Handle<char*, free_memory> owner(names);
    for (const char* name : std::span(names, count)) {
        anchor.properties.emplace_back(name,
                                       take_text([&](char** text) { OTF2_Reader_GetProperty(reader, name, text); }));
    }
    return anchor;
}

} // namespace

AnchorFile::AnchorFile(const std::string& path) {
    if (!path.ends_with(anchor_suffix)) {
        refuse_anchor(path, "its name does not end in .otf2");
    }
    check_framing(path);
    reader = open_reader(path);
    if (!reader) {
        errors.refuse_system_failure(path);
        refuse_anchor(path, errors.cause());
    }
    anchor = read_texts(reader.get());

    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(reader.get(), &substrate);
    OTF2_Reader_GetChunkSize(reader.get(), &layout.event_chunk, &layout.definition_chunk);
    layout.base = path.substr(0, path.size() - anchor_suffix.size());
    layout.plain_files = substrate == OTF2_SUBSTRATE_POSIX;
    for (const std::uint64_t chunk : {layout.event_chunk, layout.definition_chunk}) {
        if (chunk < OTF2_CHUNK_SIZE_MIN || chunk > OTF2_CHUNK_SIZE_MAX) {
            refuse_anchor(path, fmt::format("it gives a chunk size of {} bytes", chunk));
        }
    }

    std::array<std::uint8_t, 3> numbers{};
    OTF2_Reader_GetVersion(reader.get(), &numbers.at(0), &numbers.at(1), &numbers.at(2));
    version = fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader.get(), &definitions);
    std::uint32_t snapshots = 0;
    std::uint32_t thumbnails = 0;
    OTF2_Reader_GetNumberOfSnapshots(reader.get(), &snapshots);
    OTF2_Reader_GetNumberOfThumbnails(reader.get(), &thumbnails);
    has_derived_data = snapshots != 0 || thumbnails != 0;
}

bool is_own_archive(const std::string& anchor_path) {
    try {
        return AnchorFile(anchor_path).anchor.creator.starts_with(own_creator);
    } catch (const Damage&) {
        return false;
    }
}

} // namespace froom::otf2
