#include "otf2/definition_writer.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/anchor_file.hpp"
#include "otf2/definition_binding.hpp"
#include "otf2/format.hpp"
#include "otf2/library.hpp"

#include <filesystem>
#include <map>

// libotf2 encodes the records, but into our memory, and we write the files. Its own flush can report success after a
// failed write, and crashes when the last record leaves exactly one byte of its chunk free.

// Callsite is deprecated, but inputs may have it.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace froom::otf2 {
namespace {

/// The chunks that libotf2 has filled, by type of file.
class Chunks {
public:
    void attach(OTF2_Archive* archive) {
        static constexpr OTF2_MemoryCallbacks memory{allocate, keep_all};
        static constexpr OTF2_FlushCallbacks flush{flush_only_anchor, nullptr};
        OTF2_Archive_SetMemoryCallbacks(archive, &memory, this);
        OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
    }

    /// To be called once the writer is closed, so that the last chunk has its end mark.
    void write(OTF2_FileType type, const std::string& path) {
        io::File file = io::File::create(path);
        for (const std::string& chunk : files_.at(type)) {
            const bool last = &chunk == &files_.at(type).back();
            file.write(chunk.data(), last ? chunk.find_last_not_of('\0') + 1 : chunk.size() - overhang);
        }
        file.close();
        files_.erase(type);
    }

private:
    static void* allocate(void* self, OTF2_FileType type, OTF2_LocationRef, void**, std::uint64_t size) {
        void* memory = nullptr;
        CallbackGuard().run(
            [&] { memory = static_cast<Chunks*>(self)->files_[type].emplace_back(size + overhang, '\0').data(); });
        return memory;
    }
    static void keep_all(void*, OTF2_FileType, OTF2_LocationRef, void**, bool) {}
    static OTF2_FlushType flush_only_anchor(void*, OTF2_FileType type, OTF2_LocationRef, void*, bool) {
        return type == OTF2_FILETYPE_ANCHOR ? OTF2_FLUSH : OTF2_NO_FLUSH;
    }

    std::map<OTF2_FileType, std::vector<std::string>> files_;
};

/// An array that lives for one call of libotf2.
template <class T>
struct Array {
    std::vector<T> items;
    explicit operator const T*() const { return items.data(); }
};

/// The arguments of libotf2's writer that a member becomes.
template <class Member>
auto as_arguments(const Member& field) {
    if constexpr (std::is_same_v<Member, Value>) {
        return std::tuple(field.type, to_library(field));
    } else if constexpr (std::is_same_v<Member, std::string>) {
        return std::tuple(field.c_str());
    } else if constexpr (std::is_same_v<Member, std::vector<IoParadigm::Property>>) {
        std::tuple arguments(field.size(), Array<OTF2_IoParadigmProperty>(), Array<OTF2_Type>(),
                             Array<OTF2_AttributeValue>());
        for (const auto& [property, value] : field) {
            std::get<1>(arguments).items.push_back(property);
            std::get<2>(arguments).items.push_back(value.type);
            std::get<3>(arguments).items.push_back(to_library(value));
        }
        return arguments;
    } else if constexpr (requires { field[0].id; }) {
        Array<std::uint32_t> ids;
        for (const auto ref : field) {
            ids.items.push_back(ref.id);
        }
        return std::tuple(field.size(), std::move(ids));
    } else if constexpr (requires { field.data(); }) {
        return std::tuple(field.size(), field.data());
    } else if constexpr (requires { field.id; }) {
        return std::tuple(field.id);
    } else {
        return std::tuple(field);
    }
}

template <class Binding, class Writer, class... Parameters>
void write_record(OTF2_ErrorCode (*write)(Writer*, Parameters...), Writer* writer, std::size_t id,
                  const typename Binding::Record& row) {
    const auto call = [&](const auto&... arguments) { write(writer, static_cast<Parameters>(arguments)...); };
    const auto expand = [&](const auto&... fields) {
        if constexpr (HasId<typename Binding::Record>) {
            std::apply(call, std::tuple_cat(std::tuple(id), as_arguments(fields)...));
        } else {
            std::apply(call, std::tuple_cat(as_arguments(fields)...));
        }
    };
    if (Binding::covers(row)) {
        std::apply(expand, Binding::arguments(row));
    }
}

template <class T>
void write_table(OTF2_GlobalDefWriter* globals, OTF2_MarkerWriter* markers, const Table<T>& table) {
    using namespace binding;
    for (std::size_t id = 0; id < table.size(); ++id) {
#define FROOM_WRITE(FUNCTION, WRITER, BINDING)                                                                         \
    if constexpr (std::is_same_v<T, BINDING::Record>) {                                                                \
        write_record<BINDING>(FUNCTION, WRITER, id, table.rows[id]);                                                   \
    }
#define FROOM_GLOBAL(ID, NAME, BINDING) FROOM_WRITE(OTF2_GlobalDefWriter_Write##NAME, globals, BINDING)
#define FROOM_MARKER(ID, NAME, BINDING) FROOM_WRITE(OTF2_MarkerWriter_Write##NAME, markers, BINDING)
        FROOM_GLOBAL_DEFINITIONS(FROOM_GLOBAL)
        FROOM_MARKER_RECORDS(FROOM_MARKER)
#undef FROOM_MARKER
#undef FROOM_GLOBAL
#undef FROOM_WRITE
    }
}

std::uint64_t smallest_chunk(const Definitions& definitions, std::uint64_t least) {
    std::uint64_t largest = 0; // of the part of a record whose size varies
    for (std::size_t id = 0; id < definitions.strings.size(); ++id) {
        largest = std::max<std::uint64_t>(largest, definitions.strings[Ref<String>(id)].size());
    }
    for (const Group& group : definitions.groups) {
        std::uint64_t size = 0;
        for (const std::uint64_t member : group.members) {
            size += compressed_size(member);
        }
        largest = std::max(largest, size);
    }
    for (const MarkerType& type : definitions.marker_types) {
        largest = std::max<std::uint64_t>(largest, type.group.size() + type.category.size());
    }
    for (const Marker& marker : definitions.markers) {
        largest = std::max<std::uint64_t>(largest, marker.text.size());
    }
    constexpr std::uint64_t fixed_part = 48;
    const std::uint64_t needed = std::max(least, header_size + fixed_part + largest);
    if (needed > OTF2_CHUNK_SIZE_MAX) {
        fail("a string or group of the result takes {}, and OTF2 allows a definition 16 MiB.", format_bytes(largest));
    }
    return (needed + OTF2_CHUNK_SIZE_MIN - 1) / OTF2_CHUNK_SIZE_MIN * OTF2_CHUNK_SIZE_MIN;
}

void check_limits(const Anchor& anchor, const Definitions& definitions) {
    constexpr std::size_t most_items = 255;
    if (definitions.io_paradigms.size() > most_items) {
        fail("the result has {} I/O paradigms, and OTF2 allows 255.", definitions.io_paradigms.size());
    }
    for (const Metric& metric : definitions.metrics) {
        if (metric.members.size() > most_items) {
            fail("a metric class has {} members, and OTF2 allows 255.", metric.members.size());
        }
    }
    // libotf2 writes the anchor into one chunk, unchecked.
    if (to_bytes(anchor).size() + 1024 > OTF2_CHUNK_SIZE_MIN) {
        fail("the anchor's texts and properties take more than the 256 KiB that OTF2 allows.");
    }
}

void describe(OTF2_Archive* archive, const Anchor& anchor) {
    OTF2_Archive_SetCreator(archive, anchor.creator.c_str());
    OTF2_Archive_SetMachineName(archive, anchor.machine.c_str());
    OTF2_Archive_SetDescription(archive, anchor.description.c_str());
    for (const auto& [name, value] : anchor.properties) {
        if (!value.empty()) { // to libotf2, an empty value means removal
            OTF2_Archive_SetProperty(archive, name.c_str(), value.c_str(), true);
        }
    }
}

void encode_definitions(OTF2_Archive* archive, const Definitions& definitions, bool with_markers) {
    OTF2_GlobalDefWriter* globals = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_MarkerWriter* markers = with_markers ? OTF2_Archive_GetMarkerWriter(archive) : nullptr;
    const Clock& clock = definitions.clock;
    OTF2_GlobalDefWriter_WriteClockProperties(globals, clock.rate, clock.offset, clock.length,
                                              clock.realtime ? static_cast<Ticks>(*clock.realtime) : undefined64);
    for (std::uint32_t id = 0; id < definitions.strings.size(); ++id) {
        OTF2_GlobalDefWriter_WriteString(globals, id, definitions.strings[Ref<String>(id)].data());
    }
    for_each_table(definitions, [&](const auto& table) { write_table(globals, markers, table); });
}

} // namespace

void write_archive(const ArchiveLayout& layout, const Anchor& anchor, const Definitions& definitions) {
    check_limits(anchor, definitions);
    const bool with_markers = definitions.marker_types.size() + definitions.markers.size() != 0;
    // libotf2 insists on making the event folder, so it gets a place of its own.
    const std::string aside = layout.base + ".anchor";
    const ArchiveLayout draft{aside + '/' + std::string(archive_name)};
    Chunks chunks;
    {
        const ErrorWatch errors;
        Handle<OTF2_Archive, OTF2_Archive_Close> archive(OTF2_Archive_Open(
            aside.c_str(), archive_name.data(), OTF2_FILEMODE_WRITE, layout.event_chunk,
            smallest_chunk(definitions, layout.definition_chunk), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
        if (archive) {
            chunks.attach(archive.get());
            if (OTF2_Archive_SetSerialCollectiveCallbacks(archive.get()) == OTF2_SUCCESS) {
                describe(archive.get(), anchor);
                encode_definitions(archive.get(), definitions, with_markers);
            }
        }
        if (!archive || OTF2_Archive_Close(archive.release()) != OTF2_SUCCESS || errors.any()) {
            fail("cannot write {}: {}.", layout.anchor(), errors.cause());
        }
    }
    chunks.write(OTF2_FILETYPE_GLOBAL_DEFS, layout.global_definitions());
    if (with_markers) {
        chunks.write(OTF2_FILETYPE_MARKER, layout.markers());
    }
    try {
        const AnchorFile whole(draft.anchor());
    } catch (const Damage&) {
        fail("cannot write {}: it came out incomplete; the disk may be full.", layout.anchor());
    }
    io::copy_file(draft.anchor(), layout.anchor());
    std::filesystem::remove_all(aside);
}

} // namespace froom::otf2
