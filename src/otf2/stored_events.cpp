#include "otf2/stored_events.hpp"

#include "io/unchanged.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/event_reader.hpp"

namespace froom {

using otf2::ChunkFile;
using otf2::LocalDefinitions;

bool StoredEvents::has_event_file() const {
    if (!files.events && files.declared_events != 0) {
        throw Damage(fmt::format("{} is missing, though its location declares {}.", access->layout.events(files.id),
                                 counted(files.declared_events, "event")),
                     otf2::empty_location_remedy);
    }
    return files.events.has_value();
}

ChunkFile StoredEvents::event_file(io::Folder* via) const {
    return {io::open_unchanged(access->layout.events(files.id), files.events.value(), via), files.event_bytes(),
            access->layout.event_chunk};
}

LocalDefinitions StoredEvents::local_definitions(io::Folder* via) const {
    const otf2::ArchiveLayout& layout = access->layout;
    if (files.definitions) {
        ChunkFile file(io::open_unchanged(layout.local_definitions(files.id), *files.definitions, via),
                       files.definition_bytes(), layout.definition_chunk);
        return read_local_definitions(file);
    }
    if (files.expects_definitions && files.event_bytes() > otf2::header_size + otf2::trailer_size) {
        throw Damage(layout.local_definitions(files.id) +
                         " is missing, while other locations have theirs; without it, regions would be mislabelled.",
                     otf2::empty_location_remedy);
    }
    return {};
}

Extent StoredEvents::peek(const LocalDefinitions& local) const {
    Pass unseen;
    ChunkFile file = event_file();
    otf2::EventReader reader(file, local, unseen, false);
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

} // namespace froom
