#include "otf2/archive_stream.hpp"

#include "model/call_stack.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/fused_copy.hpp"
#include "otf2/library_events.hpp"

#include <filesystem>

namespace froom::otf2 {
namespace {

/// Follows the open calls, so that they can be closed where a stream breaks off.
class RegionCloser final : public EventSink {
public:
    explicit RegionCloser(EventSink& next) : next_(next) {}

    void put(Event& event) override {
        stack_.add(event, place_, deaf_);
        ++place_.position;
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override {
        stack_.add(run, place_, deaf_);
        place_.position += run.size();
        next_.put_run(run);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

    /// Returns what was done, as a sentence.
    std::string close_all() {
        for (auto& [opener, closer] : stack_.closers(stack_.now())) {
            next_.put(closer);
        }
        return place_.position == 0
                   ? "The location is kept, without events."
                   : fmt::format("Kept the {} before the damage, and closed {} there.",
                                 counted(place_.position, "event"), counted(stack_.depth(), "open region"));
    }

private:
    EventSink& next_;
    ContextTree no_contexts_; // a stream has no definitions, so any CallingContextLeave ends the innermost context
    CallStack stack_{no_contexts_};
    CallListener deaf_;
    EventPlace place_;
};

/// Runs `work`, and then `after`, also if `work` meets damage.
template <class Work, class After>
void and_then(Work work, After after) {
    try {
        work();
    } catch (const Damage&) {
        after();
        throw;
    }
    after();
}

/// Another run in the place of the archive looks like damage, and must not be reported or salvaged as such.
template <class Work>
void unless_replaced(const StoredEvents& stored, Work work) {
    try {
        work();
    } catch (const Damage&) {
        stored.access->layout.expect_unchanged();
        throw;
    }
}

} // namespace

void ArchiveStream::read(EventSink& sink, Pass& pass) const {
    if (!stored_.access->salvage) {
        unless_replaced(stored_, [&] { read_until_damage(sink, pass); });
        return;
    }
    RegionCloser closer(sink);
    try {
        unless_replaced(stored_, [&] { read_until_damage(closer, pass); });
    } catch (const Damage& damage) {
        pass.findings.note(Severity::loss, stored_.translation->label,
                           fmt::format("{} {}", damage.cause(), closer.close_all()));
    }
}

void ArchiveStream::read_until_damage(EventSink& sink, Pass& pass) const {
    if (stored_.access->use_library || !stored_.access->layout.plain_files) {
        read_through_library(sink, pass);
        return;
    }
    if (!stored_.has_event_file()) {
        return;
    }
    const LocalDefinitions local = stored_.local_definitions();
    ChunkFile file = stored_.event_file();
    EventReader reader(file, local, pass, stored_.access->salvage);
    Translator translator(*stored_.translation, stored_.files.id);
    and_then([&] { TranslatingReader(reader, translator).deliver(sink); },
             [&] {
                 reader.report(pass.findings, stored_.translation->label);
                 translator.report(pass.findings);
             });
}

void ArchiveStream::read_through_library(EventSink& sink, Pass& pass) const {
    TranslatingSink translating(*stored_.translation, stored_.files.id, sink);
    const auto deliver = [&](std::uint64_t most) {
        and_then([&] { read_with_library(stored_.access->layout, stored_.files, most, translating, pass); },
                 [&] { translating.translator.report(pass.findings); });
    };
    if (!stored_.access->layout.plain_files) {
        deliver(undefined64);
    } else if (stored_.has_event_file()) {
        // Our reader finds out how far the file is sound, and libotf2 reads that far.
        const LocalDefinitions local = stored_.local_definitions();
        ChunkFile file = stored_.event_file();
        EventReader scout(file, local, pass, stored_.access->salvage);
        const auto walk = [&] {
            for (Event event; scout.next(event);) {
                if (event.type > library_event_types.back()) {
                    fail("{} holds an {} event, which libotf2 {} does not know.\n  Leave out --reader libotf2.",
                         stored_.access->layout.events(stored_.files.id), event.spec().name, OTF2_VERSION);
                }
            }
        };
        and_then(walk, [&] {
            scout.report(pass.findings, stored_.translation->label);
            if (scout.events() != 0) {
                deliver(scout.events());
                io::expect_unchanged(file.path(), stored_.files.events.value()); // libotf2 has opened it again
            }
        });
    }
}

Extent ArchiveStream::extent(Pass& pass) const {
    try {
        if (stored_.access->layout.plain_files) {
            Extent found = stored_.has_event_file() ? stored_.peek(stored_.local_definitions()) : Extent();
            found.span = stored_.translation->time(found.span);
            return found;
        }
    } catch (const Damage&) {
        // Reading it all finds the first damage, and salvages.
    }
    return EventSource::extent(pass);
}

void ArchiveStream::check_early() const {
    constexpr std::uint64_t large = 64U << 20U;
    const LocationFiles& files = stored_.files;
    unless_replaced(stored_, [&] {
        if (stored_.access->salvage || !stored_.access->layout.plain_files || !stored_.has_event_file()) {
            return;
        }
        if (files.definition_bytes() < header_size) {
            static_cast<void>(stored_.local_definitions());
        }
        if (files.event_bytes() < header_size || files.event_bytes() > large) {
            Pass unseen;
            static_cast<void>(extent(unseen));
        }
    });
}

std::shared_ptr<const EventSource> ArchiveStream::retranslated(const Retranslate& change) const {
    return std::make_shared<ArchiveStream>(StoredEvents{stored_.access, change(stored_.translation), stored_.files});
}

std::optional<Extent> copy_events(const StoredEvents& stored, const std::string& path, std::uint64_t chunk_size,
                                  OpenFolders& folders, Pass& pass) {
    if (stored.access->use_library || !stored.access->layout.plain_files || !stored.files.events) {
        return std::nullopt;
    }
    try {
        const LocalDefinitions local = stored.local_definitions(&folders.input);
        ChunkFile file = stored.event_file(&folders.input);
        EventReader reader(file, local, pass, stored.access->salvage);
        Translator translator(*stored.translation, stored.files.id);
        EventWriter writer(path, chunk_size, &folders.output);
        fused_copy(reader, translator, writer);
        reader.report(pass.findings, stored.translation->label);
        translator.report(pass.findings);
        return writer.finish();
    } catch (const Damage&) {
        if (!stored.access->salvage) {
            stored.access->layout.expect_unchanged();
            throw;
        }
        // Only the general path knows which regions are open.
        std::filesystem::remove(path);
        return std::nullopt;
    }
}

Extent write_location(const EventSource& events, const ArchiveLayout& layout, std::uint64_t location,
                      OpenFolders& folders, Pass& pass) {
    static const std::vector<std::uint8_t> no_definitions = encode_local_definitions({});
    io::File definitions = io::File::create(layout.local_definitions(location), &folders.output);
    definitions.write(no_definitions.data(), no_definitions.size());
    definitions.close();

    const std::string path = layout.events(location);
    if (const StoredEvents* stored = events.stored()) {
        if (const auto extent = copy_events(*stored, path, layout.event_chunk, folders, pass)) {
            return *extent;
        }
    }
    EventWriter writer(path, layout.event_chunk, &folders.output);
    events.read(writer, pass);
    return writer.finish();
}

} // namespace froom::otf2
