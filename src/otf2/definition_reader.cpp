#include "otf2/definition_reader.hpp"

#include "model/error.hpp"
#include "otf2/anchor_file.hpp"
#include "otf2/chunk_file.hpp"
#include "otf2/definition_codec.hpp"
#include "otf2/id_resolver.hpp"
#include "otf2/process_ranks.hpp"

namespace froom::otf2 {
namespace {

/// Reads the global definitions and the markers of one archive.
class DefinitionReader {
public:
    DefinitionReader(const AnchorFile& anchor, const std::string& label, bool salvage, Findings& findings)
        : anchor_(anchor), label_(label), salvage_(salvage), findings_(findings) {}

    Archive read() && {
        read_global_definitions();
        try {
            read_markers();
        } catch (const Damage& damage) {
            if (!salvage_) {
                throw;
            }
            definitions_.markers.rows.clear();
            findings_.note(Severity::loss, label_, std::string(damage.cause()) + " The markers are left out.");
        }
        FileIds ids = resolver_.finish(definitions_, anchor_.layout.global_definitions(), label_, findings_);
        name_ranks_by_master_thread(definitions_, ids, label_, findings_);
        findings_.count(Severity::warning, label_, "definitions whose appended fields of a newer OTF2 were dropped",
                        extended_);
        if (anchor_.has_derived_data) {
            findings_.note(Severity::notice, label_, "snapshots and thumbnails are derived data, and are left out.");
        }
        return {anchor_.layout, anchor_.version, anchor_.anchor, std::move(definitions_), std::move(ids)};
    }

private:
    /// The number of records, or nothing if the file is missing.
    template <class Take>
    std::optional<std::uint64_t> read_records(std::string path, const char* remedy, Take take) {
        path_ = std::move(path);
        auto opened = io::File::open_if_present(path_);
        if (!opened) {
            return std::nullopt;
        }
        const std::uint64_t size = opened->size();
        ChunkFile file(std::move(*opened), size, anchor_.layout.definition_chunk);
        std::uint64_t records = 0;
        walk_records(file, remedy, [&](std::uint8_t id, Cursor& in) {
            if (++records > max_definitions) {
                fail("{} holds more than {} definitions, which is the limit.", path_, max_definitions);
            }
            extended_ += take(id, in) && in.left() != 0 ? 1U : 0U;
        });
        return records;
    }

    void read_global_definitions() {
        const auto records = read_records(anchor_.layout.global_definitions(), skip_input_remedy,
                                          [&](std::uint8_t id, Cursor& in) { return take_global(id, in); });
        if (!records) {
            throw Damage(path_ + " is missing; the run may have been killed before it wrote its definitions.",
                         skip_input_remedy);
        }
        if (*records < anchor_.definitions) {
            throw Damage(fmt::format("{} is corrupt: it holds {} definitions, and the anchor counts {}.", path_,
                                     *records, anchor_.definitions),
                         skip_input_remedy);
        }
        constexpr std::uint64_t max_timer_rate = 1'000'000'000'000'000;
        if (const std::uint64_t rate = definitions_.clock.rate; rate == 0 || rate > max_timer_rate) {
            throw Damage(fmt::format("{} is corrupt: its timer rate is {}.", path_, rate), skip_input_remedy);
        }
        if (!has_clock_) {
            findings_.note(Severity::warning, label_,
                           "the archive has no clock properties, so its ticks are taken for nanoseconds.");
        }
    }

    void read_markers() {
        read_records(anchor_.layout.markers(), "--salvage leaves the markers out.",
                     [&](std::uint8_t id, Cursor& in) { return take_marker(id, in); });
    }

#define FROOM_ROW(ID, NAME, BINDING)                                                                                   \
    case ID:                                                                                                           \
        return take<BINDING>(in);

    /// False for a record that is dropped.
    bool take_global(std::uint8_t id, Cursor& in) {
        using namespace binding;
        constexpr std::uint8_t clock_id = 5;
        constexpr std::uint8_t string_id = 10;
        switch (id) {
            FROOM_GLOBAL_DEFINITIONS(FROOM_ROW)
        case clock_id:
            take_clock(in);
            return true;
        case string_id:
            resolver_.define(Kind::string, in.compressed(4));
            definitions_.strings.append(in.text());
            return true;
        default:
            drop({"id", id});
            return false;
        }
    }

    bool take_marker(std::uint8_t id, Cursor& in) {
        using namespace binding;
        switch (id) {
            FROOM_MARKER_RECORDS(FROOM_ROW)
        default:
            Cursor::reject("a record has an unknown id");
        }
    }

#undef FROOM_ROW

    template <class Binding, class T = typename Binding::Record>
    [[gnu::noinline]] bool take(Cursor& record) {
        Cursor in = record; // a copy stays in registers
        [[maybe_unused]] Ref<T> self;
        if constexpr (HasId<T>) {
            decode_member(in, self);
        }
        T row;
        decode_definition<Binding>(in, row);
        record.at = in.at;
        if (const auto unknown = unknown_enum(row)) [[unlikely]] {
            drop(*unknown);
            return false;
        }
        resolve(row);
        if constexpr (HasId<T>) {
            resolver_.define(T::kind, self.id);
        }
        definitions_.table<T>().add(std::move(row));
        return true;
    }

    template <class T>
    [[gnu::flatten]] void resolve(T& row) {
        map_refs(row, resolver_);
    }

    void take_clock(Cursor& in) {
        Clock& clock = definitions_.clock;
        Nanoseconds since_1970 = 0;
        decode_members(in, clock.rate, clock.offset, clock.length);
        decode_if_present(in, since_1970);
        clock.realtime = since_1970 > 0 ? std::optional(since_1970) : std::nullopt;
        has_clock_ = true;
    }

    void drop(const UnknownEnum& unknown) {
        if (!salvage_) {
            throw Damage(fmt::format("{} holds a definition with the unknown {} {}: it is corrupt, or of an OTF2 newer "
                                     "than 3.2, and cannot be remapped.",
                                     path_, unknown.what, unknown.value),
                         "--salvage drops and counts such definitions.");
        }
        findings_.count(Severity::loss, label_, fmt::format("definitions with an unknown {}, dropped", unknown.what),
                        1);
    }

    const AnchorFile& anchor_;
    const std::string& label_;
    bool salvage_;
    Findings& findings_;
    std::string path_; // of the file in work
    Definitions definitions_;
    IdResolver resolver_;
    bool has_clock_ = false;
    std::uint64_t extended_ = 0;
};

} // namespace

Archive read_archive(const std::string& anchor_path, const std::string& label, bool salvage, Findings& findings) {
    const AnchorFile anchor(anchor_path);
    try {
        return DefinitionReader(anchor, label, salvage, findings).read();
    } catch (const Damage&) {
        anchor.layout.expect_unchanged();
        throw;
    }
}

} // namespace froom::otf2
