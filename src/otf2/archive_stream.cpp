#include "otf2/archive_stream.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/fused_copy.hpp"
#include "otf2/library_events.hpp"

#include <filesystem>

namespace froom::otf2 {
namespace {

/// Follows the open regions, so that they can be closed where a stream breaks off.
class RegionCloser final : public EventSink {
public:
    explicit RegionCloser(EventSink& next) : next_(next) {}

    void put(Event& event) override {
        if (event.type == EventType::Enter || event.type == EventType::CallingContextEnter) {
            open_.emplace_back(event.type == EventType::Enter ? EventType::Leave : EventType::CallingContextLeave,
                               event.fields[0]);
        } else if ((event.type == EventType::Leave || event.type == EventType::CallingContextLeave) && !open_.empty()) {
            open_.pop_back();
        }
        time_ = event.time;
        ++events_;
        next_.put(event);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

    /// Returns what was done, as a sentence.
    std::string close_all() {
        std::string told = events_ == 0 ? "The location is kept, without events."
                                        : fmt::format("Kept the {} before the damage, and closed {} there.",
                                                      counted(events_, "event"), counted(open_.size(), "open region"));
        for (; !open_.empty(); open_.pop_back()) {
            Event leave(open_.back().first, time_, {open_.back().second});
            next_.put(leave);
        }
        return told;
    }

private:
    EventSink& next_;
    std::vector<std::pair<EventType, std::uint64_t>> open_;
    Ticks time_ = 0;
    std::uint64_t events_ = 0;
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

} // namespace

bool ArchiveStream::has_event_file() const {
    if (!files_.event_bytes && files_.declared_events != 0) {
        throw Damage(fmt::format("{} is missing, though its location declares {}.", access_->layout.events(files_.id),
                                 counted(files_.declared_events, "event")),
                     empty_location_remedy);
    }
    return files_.event_bytes.has_value();
}

ChunkFile ArchiveStream::event_file(io::Folder* via) const {
    return {access_->layout.events(files_.id), *files_.event_bytes, access_->layout.event_chunk, via};
}

LocalDefinitions ArchiveStream::local_definitions(io::Folder* via) const {
    const ArchiveLayout& layout = access_->layout;
    if (files_.definition_bytes) {
        ChunkFile file(layout.local_definitions(files_.id), *files_.definition_bytes, layout.definition_chunk, via);
        return read_local_definitions(file);
    }
    if (files_.expects_definitions && files_.event_bytes > header_size + trailer_size) {
        throw Damage(layout.local_definitions(files_.id) +
                         " is missing, while other locations have theirs; without it, regions would be mislabelled.",
                     empty_location_remedy);
    }
    return {};
}

void ArchiveStream::read(EventSink& sink, Pass& pass) const {
    if (!access_->salvage) {
        read_until_damage(sink, pass);
        return;
    }
    RegionCloser closer(sink);
    try {
        read_until_damage(closer, pass);
    } catch (const Damage& damage) {
        pass.findings.note(Severity::loss, access_->translation->label,
                           fmt::format("{} {}", damage.cause(), closer.close_all()));
    }
}

void ArchiveStream::read_until_damage(EventSink& sink, Pass& pass) const {
    if (access_->use_library || !access_->layout.plain_files) {
        read_through_library(sink, pass);
        return;
    }
    if (!has_event_file()) {
        return;
    }
    const LocalDefinitions local = local_definitions();
    ChunkFile file = event_file();
    EventReader reader(file, local, pass, access_->salvage);
    Translator translator(*access_->translation, files_.id);
    and_then([&] { TranslatingReader(reader, translator).deliver(sink); },
             [&] {
                 reader.report(pass.findings, access_->translation->label);
                 translator.report(pass.findings);
             });
}

void ArchiveStream::read_through_library(EventSink& sink, Pass& pass) const {
    TranslatingSink translating(*access_->translation, files_.id, sink);
    const auto deliver = [&](std::uint64_t most) {
        and_then([&] { read_with_library(access_->layout, files_, most, translating, pass); },
                 [&] { translating.translator.report(pass.findings); });
    };
    if (!access_->layout.plain_files) {
        deliver(undefined64);
    } else if (has_event_file()) {
        // Our reader finds out how far the file is sound, and libotf2 reads that far.
        const LocalDefinitions local = local_definitions();
        ChunkFile file = event_file();
        EventReader scout(file, local, pass, access_->salvage);
        const auto walk = [&] {
            for (Event event; scout.next(event);) {
            }
        };
        and_then(walk, [&] {
            scout.report(pass.findings, access_->translation->label);
            if (scout.events() != 0) {
                deliver(scout.events());
            }
        });
    }
}

Extent ArchiveStream::peek(const LocalDefinitions& local) const {
    Pass unseen;
    ChunkFile file = event_file();
    EventReader reader(file, local, unseen, false);
    Extent found;
    for (Event event; reader.next(event);) {
        found.include(event);
        if (found.events == 1) {
            reader.skip_to_last_chunk();
        }
    }
    found.events = reader.events();
    return found;
}

Extent ArchiveStream::extent(Pass& pass) const {
    try {
        if (access_->layout.plain_files) {
            Extent found = has_event_file() ? peek(local_definitions()) : Extent();
            found.span = access_->translation->time(found.span);
            return found;
        }
    } catch (const Damage&) {
        // Reading it all finds the first damage, and salvages.
    }
    return EventSource::extent(pass);
}

void ArchiveStream::check_early() const {
    constexpr std::uint64_t large = 64U << 20U;
    if (access_->salvage || !access_->layout.plain_files || !has_event_file()) {
        return;
    }
    if (files_.definition_bytes.value_or(0) < header_size) {
        static_cast<void>(local_definitions());
    }
    if (*files_.event_bytes < header_size || *files_.event_bytes > large) {
        Pass unseen;
        static_cast<void>(extent(unseen));
    }
}

std::optional<Extent> ArchiveStream::copy_to(const std::string& path, std::uint64_t chunk_size, OpenFolders& folders,
                                             Pass& pass) const {
    if (access_->use_library || !access_->layout.plain_files || !files_.event_bytes) {
        return std::nullopt;
    }
    try {
        const LocalDefinitions local = local_definitions(&folders.input);
        ChunkFile file = event_file(&folders.input);
        EventReader reader(file, local, pass, access_->salvage);
        Translator translator(*access_->translation, files_.id);
        EventWriter writer(path, chunk_size, &folders.output);
        fused_copy(reader, translator, writer);
        reader.report(pass.findings, access_->translation->label);
        translator.report(pass.findings);
        return writer.finish();
    } catch (const Damage&) {
        if (!access_->salvage) {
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
    if (const auto* stream = dynamic_cast<const ArchiveStream*>(&events)) {
        if (const auto extent = stream->copy_to(path, layout.event_chunk, folders, pass)) {
            return *extent;
        }
    }
    EventWriter writer(path, layout.event_chunk, &folders.output);
    events.read(writer, pass);
    return writer.finish();
}

} // namespace froom::otf2
