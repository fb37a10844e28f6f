#include "otf2/anchor_file.hpp"

#include "model/error.hpp"
#include "otf2/buffer.hpp"
#include "otf2/cursor.hpp"
#include "otf2/id_resolver.hpp"

#include <algorithm>
#include <set>

namespace froom::otf2 {
namespace {

[[noreturn]] void refuse_anchor(const std::string& path, std::string_view flaw) {
    throw Damage(fmt::format("{} is not a usable OTF2 anchor: {}.", path, flaw), skip_input_remedy);
}

/// Two or more words between `::`. Letter case means nothing, and libotf2 keeps the upper.
std::string property_name(std::string_view text) {
    std::string name(text);
    for (char& letter : name) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    for (std::size_t start = 0;;) {
        const std::size_t end = name.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", start);
        if (end == std::string::npos && start != 0 && start != name.size()) {
            return name;
        }
        if (end == std::string::npos || end == start || name.compare(end, 2, "::") != 0) {
            Cursor::reject("the name of a property is malformed");
        }
        start = end + 2;
    }
}

void decode_properties(Cursor& in, Anchor& anchor) {
    std::set<std::string> names;
    const std::uint64_t declared = in.fixed(4);
    for (std::size_t count = in.plausible(declared, 2); count != 0; --count) {
        std::string name = property_name(in.text());
        const std::string_view value = in.text();
        if (!names.insert(name).second) {
            Cursor::reject("it has a property twice");
        }
        if (!value.empty()) {
            anchor.properties.emplace_back(std::move(name), value);
        }
    }
}

void decode_anchor(Cursor in, AnchorFile& file) {
    constexpr std::uint8_t last_anchor_format = 3; // later ones only append
    constexpr std::uint8_t last_trace_format = 2;
    constexpr std::uint8_t zlib_compression = 2; // libotf2 has deprecated its name
    const std::uint8_t mark = in.byte();
    const std::uint8_t order = in.byte();
    in.need(sizeof "OTF2");
    if (mark != record::chunk_header || (order != little_endian && order != big_endian) || in.text() != "OTF2") {
        Cursor::reject("it does not begin like one");
    }
    in.swapped = order == big_endian;
    const std::uint8_t format = in.byte();
    if (const std::uint8_t trace_format = in.byte(); format == 0 || trace_format > last_trace_format) {
        Cursor::reject("its format is unknown");
    }
    const std::array numbers{in.byte(), in.byte(), in.byte()};
    file.version = fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
    file.layout.event_chunk = in.fixed(8);
    file.layout.definition_chunk = in.fixed(8);
    const std::uint8_t substrate = in.byte();
    const std::uint8_t compression = in.byte();
    if ((substrate != OTF2_SUBSTRATE_POSIX && substrate != OTF2_SUBSTRATE_SION) ||
        (compression != OTF2_COMPRESSION_NONE && compression != zlib_compression)) {
        Cursor::reject("its files are stored in an unknown way");
    }
    file.layout.plain_files = substrate == OTF2_SUBSTRATE_POSIX;
    in.fixed(8); // the number of locations
    file.definitions = in.fixed(8);
    file.anchor.machine = in.text();
    file.anchor.creator = in.text();
    file.anchor.description = in.text();
    if (format > 1) {
        decode_properties(in, file.anchor);
        in.fixed(8); // the trace's id
    }
    if (format > 2) {
        file.has_derived_data = in.fixed(8) != 0; // the two counts
    }
    if (format == last_anchor_format && in.byte() != record::end_of_file) {
        Cursor::reject("it has no end mark");
    }
}

} // namespace

AnchorFile::AnchorFile(const std::string& path) {
    constexpr std::uint64_t size_limit = 16U << 20U;
    if (!path.ends_with(anchor_suffix)) {
        refuse_anchor(path, "its name does not end in .otf2");
    }
    const auto file = io::File::open_if_present(path);
    layout.base = path.substr(0, path.size() - anchor_suffix.size());
    layout.anchor_stamp = file ? file->stamp() : io::Stamp();
    const std::uint64_t size = layout.anchor_stamp.size;
    if (size == 0 || size > size_limit) {
        refuse_anchor(path, !file ? "it is missing" : size == 0 ? "it is empty" : "it is far too large");
    }
    Buffer bytes;
    bytes.reserve(size);
    try {
        decode_anchor({bytes.data(), bytes.data() + file->read_at(0, bytes.data(), size)}, *this);
    } catch (const Malformed& flaw) {
        refuse_anchor(path, flaw.ran_out ? fmt::format("it ends at byte {}", size) : flaw.what());
    }
    for (const std::uint64_t chunk : {layout.event_chunk, layout.definition_chunk}) {
        if (chunk < OTF2_CHUNK_SIZE_MIN || chunk > OTF2_CHUNK_SIZE_MAX) {
            refuse_anchor(path, fmt::format("it gives a chunk size of {} bytes", chunk));
        }
    }
}

bool is_own_archive(const std::string& anchor_path) {
    try {
        return AnchorFile(anchor_path).anchor.creator.starts_with(own_creator);
    } catch (const Damage&) {
        return false;
    }
}

void respell_properties(Anchor& anchor, Findings& findings) {
    for (auto& [name, value] : anchor.properties) {
        if (name.find('-') != std::string::npos) {
            std::string spelled = name;
            std::replace(spelled.begin(), spelled.end(), '-', '_');
            while (anchor.property(spelled) != nullptr) {
                spelled += '_';
            }
            findings.note(Severity::notice, "",
                          fmt::format("the anchor's property {} is written as {}, since a libotf2 before 3.2 refuses "
                                      "an archive with a '-' there.",
                                      name, spelled));
            name = std::move(spelled);
        }
    }
}

} // namespace froom::otf2
