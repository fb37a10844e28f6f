#include "otf2/definition_reader.hpp"

#include "model/error.hpp"
#include "otf2/anchor_file.hpp"
#include "otf2/chunk_file.hpp"
#include "otf2/definition_binding.hpp"
#include "otf2/id_resolver.hpp"

namespace froom::otf2 {
namespace {

constexpr std::uint64_t max_timer_rate = 1'000'000'000'000'000;

struct Loading {
    Definitions& definitions;
    IdResolver resolver;
    CallbackGuard guard;
    bool has_clock = false;
};

/// Fills the members in `fields`, from number `at` on, from a callback's arguments. Arrays and values take several.
template <std::size_t at, class Fields>
void take_arguments(const Fields&) {
    static_assert(at == std::tuple_size_v<Fields>, "the table and libotf2 disagree");
}

template <std::size_t at, class Fields, class First, class... Rest>
void take_arguments(const Fields& fields, First first, Rest... rest) {
    auto& field = std::get<at>(fields);
    using Member = std::remove_reference_t<decltype(field)>;
    if constexpr (std::is_same_v<Member, Value>) {
        [&](OTF2_AttributeValue value, auto... more) {
            field = from_library(first, value);
            take_arguments<at + 1>(fields, more...);
        }(rest...);
    } else if constexpr (std::is_same_v<Member, std::vector<IoParadigm::Property>>) {
        [&](const auto* names, const OTF2_Type* types, const OTF2_AttributeValue* values) {
            for (std::size_t item = 0; item < first; ++item) {
                field.push_back({names[item], from_library(types[item], values[item])});
            }
        }(rest...);
    } else if constexpr (requires { field.data(); } && !std::is_same_v<Member, std::string>) {
        [&](const auto* items, auto... more) {
            field = Member(items, items + first);
            take_arguments<at + 1>(fields, more...);
        }(rest...);
    } else {
        field = Member(first);
        if constexpr (std::is_same_v<Member, Ref<IoParadigm>>) {
            field = first == OTF2_UNDEFINED_IO_PARADIGM ? Member() : field;
        }
        take_arguments<at + 1>(fields, rest...);
    }
}

template <class Binding, class First, class... Rest>
OTF2_CallbackCode on_definition(void* data, First first, Rest... rest) {
    auto& loading = *static_cast<Loading*>(data);
    return loading.guard.run([&] {
        using T = typename Binding::Record;
        T row;
        Binding::mark(row);
        if constexpr (HasId<T>) {
            take_arguments<0>(Binding::arguments(row), rest...);
            map_refs(row, loading.resolver);
            loading.resolver.define(T::kind, first);
        } else {
            take_arguments<0>(Binding::arguments(row), first, rest...);
            map_refs(row, loading.resolver);
        }
        loading.definitions.table<T>().add(std::move(row));
    });
}

OTF2_CallbackCode on_string(void* data, OTF2_StringRef id, const char* text) {
    auto& loading = *static_cast<Loading*>(data);
    return loading.guard.run([&] {
        loading.definitions.strings.append(text);
        loading.resolver.define(Kind::string, id);
    });
}

OTF2_CallbackCode on_clock(void* data, std::uint64_t rate, Ticks offset, Ticks length, std::uint64_t realtime) {
    auto& loading = *static_cast<Loading*>(data);
    const auto since_1970 = static_cast<Nanoseconds>(realtime);
    loading.definitions.clock = {rate, offset, length, since_1970 > 0 ? std::optional(since_1970) : std::nullopt};
    loading.has_clock = true;
    return OTF2_CALLBACK_SUCCESS;
}

/// libotf2 reads a cut file without end and trusts the sizes in it, so it gets only files that we have walked.
/// Returns the number of definitions with an unknown id.
std::uint64_t check_global_definitions(const AnchorFile& anchor, bool salvage) {
    constexpr std::uint8_t unused_id = 9;
    constexpr std::uint8_t string_id = 10;
    constexpr std::uint8_t group_id = 18;
    constexpr std::uint8_t last_id = 43;
    const std::string path = anchor.layout.global_definitions();
    const auto size = io::file_size(path);
    if (!size) {
        throw Damage(path + " is missing; the run may have been killed before it wrote its definitions.",
                     skip_input_remedy);
    }
    std::uint64_t records = 0;
    std::uint64_t unknown = 0;
    ChunkFile file(path, *size, anchor.layout.definition_chunk);
    walk_records(file, skip_input_remedy, [&](std::uint8_t id, Cursor& in) {
        ++records;
        if (id == string_id) {
            in.compressed(4);
            if (in.left() == 0 || in.end[-1] != 0) {
                Cursor::reject("a string has no end");
            }
        } else if (id == group_id) {
            in.compressed(4);
            in.compressed(4);
            in.byte();
            const std::uint64_t members = in.compressed(4);
            static_cast<void>(in.plausible(members, 1));
        } else if (const bool known = id <= last_id && id != unused_id; !known && salvage) {
            ++unknown;
        } else if (!known) {
            throw Damage(fmt::format("{} holds a definition with the unknown id {}: it is corrupt, or of an OTF2 newer "
                                     "than 3.0, and cannot be remapped.",
                                     path, id),
                         "--salvage drops and counts such definitions.");
        }
    });
    if (records > max_definitions) {
        fail("{} holds more than {} definitions, which is the limit.", path, max_definitions);
    }
    if (records < anchor.definitions) {
        throw Damage(fmt::format("{} is corrupt: it holds {} definitions, and the anchor counts {}.", path, records,
                                 anchor.definitions),
                     skip_input_remedy);
    }
    return unknown;
}

void load_definitions(const AnchorFile& anchor, Loading& loading) {
    using namespace binding;
    const Handle<OTF2_GlobalDefReaderCallbacks, OTF2_GlobalDefReaderCallbacks_Delete> callbacks(
        OTF2_GlobalDefReaderCallbacks_New());
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks.get(), on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks.get(), on_string);
#define FROOM_ROW(NAME, BINDING)                                                                                       \
    OTF2_GlobalDefReaderCallbacks_Set##NAME##Callback(callbacks.get(), on_definition<BINDING>);
    FROOM_GLOBAL_DEFINITIONS(FROOM_ROW)
#undef FROOM_ROW

    ++io::counters().opened;
    OTF2_Reader* reader = anchor.reader.get();
    OTF2_GlobalDefReader* file = OTF2_Reader_GetGlobalDefReader(reader);
    std::uint64_t count = 0;
    const bool read = file != nullptr &&
                      OTF2_Reader_RegisterGlobalDefCallbacks(reader, file, callbacks.get(), &loading) == OTF2_SUCCESS &&
                      OTF2_Reader_ReadAllGlobalDefinitions(reader, file, &count) == OTF2_SUCCESS;
    loading.guard.rethrow();
    anchor.errors.refuse_system_failure(anchor.layout.global_definitions());
    const std::uint64_t rate = loading.definitions.clock.rate;
    const std::string flaw = !read ? fmt::format("after {} definitions, {}", count, anchor.errors.cause())
                             : !loading.has_clock                 ? "it has no clock properties"
                             : rate == 0 || rate > max_timer_rate ? fmt::format("its timer rate is {}", rate)
                                                                  : "";
    if (!flaw.empty()) {
        throw Damage(fmt::format("{} is corrupt: {}.", anchor.layout.global_definitions(), flaw), skip_input_remedy);
    }
}

void load_markers(const AnchorFile& anchor, Loading& loading) {
    using namespace binding;
    constexpr std::uint8_t last_id = 6;
    constexpr const char* remedy = "--salvage leaves the markers out.";
    const std::string path = anchor.layout.markers();
    const auto size = io::file_size(path);
    if (!size) {
        return;
    }
    ChunkFile chunks(path, *size, anchor.layout.definition_chunk);
    walk_records(chunks, remedy, [](std::uint8_t id, Cursor) {
        if (id > last_id) {
            Cursor::reject("a record has an unknown id");
        }
    });

    const Handle<OTF2_MarkerReaderCallbacks, OTF2_MarkerReaderCallbacks_Delete> callbacks(
        OTF2_MarkerReaderCallbacks_New());
#define FROOM_ROW(NAME, BINDING)                                                                                       \
    OTF2_MarkerReaderCallbacks_Set##NAME##Callback(callbacks.get(), on_definition<BINDING>);
    FROOM_MARKER_RECORDS(FROOM_ROW)
#undef FROOM_ROW
    OTF2_Reader* reader = anchor.reader.get();
    OTF2_MarkerReader* file = OTF2_Reader_GetMarkerReader(reader);
    std::uint64_t count = 0;
    const bool read = file != nullptr &&
                      OTF2_Reader_RegisterMarkerCallbacks(reader, file, callbacks.get(), &loading) == OTF2_SUCCESS &&
                      OTF2_Reader_ReadAllMarkers(reader, file, &count) == OTF2_SUCCESS;
    loading.guard.rethrow();
    if (!read) {
        anchor.errors.refuse_system_failure(path);
        throw Damage(fmt::format("{} is corrupt: after {} records, {}.", path, count, anchor.errors.cause()), remedy);
    }
}

} // namespace

Archive read_archive(const std::string& anchor_path, const std::string& label, bool salvage, Findings& findings) {
    const AnchorFile anchor(anchor_path);
    Archive archive{anchor.layout, anchor.version, anchor.anchor};
    findings.count(Severity::loss, label, "definitions with an unknown id, dropped",
                   check_global_definitions(anchor, salvage));
    Loading loading{archive.definitions};
    load_definitions(anchor, loading);
    try {
        load_markers(anchor, loading);
    } catch (const Damage& damage) {
        if (!salvage) {
            throw;
        }
        archive.definitions.markers.rows.clear();
        findings.note(Severity::loss, label, std::string(damage.cause()) + " The markers are left out.");
    }
    archive.ids = loading.resolver.finish(archive.definitions, anchor.layout.global_definitions(), label, findings);
    if (anchor.has_derived_data) {
        findings.note(Severity::notice, label, "snapshots and thumbnails are derived data, and are left out.");
    }
    return archive;
}

} // namespace froom::otf2
