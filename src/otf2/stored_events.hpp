#pragma once

#include "model/translation.hpp"
#include "otf2/layout.hpp"
#include "otf2/local_definitions.hpp"

namespace froom {
namespace otf2 {

/// What the streams of one input share.
struct ArchiveAccess {
    ArchiveLayout layout;
    bool use_library = false;
    /// Keep the whole events before damage, close the regions that are open there, and note the loss.
    bool salvage = false;
};

} // namespace otf2

/// The files of one location of an archive, and what takes their events into the trace.
struct StoredEvents {
    std::shared_ptr<const otf2::ArchiveAccess> access;
    std::shared_ptr<const Translation> translation;
    otf2::LocationFiles files;

    /// Whether there is an event file. Throws Damage if one is needed.
    [[nodiscard]] bool has_event_file() const;
    [[nodiscard]] otf2::ChunkFile event_file(io::Folder* via = nullptr) const;
    [[nodiscard]] otf2::LocalDefinitions local_definitions(io::Folder* via = nullptr) const;
    /// From the first and the last chunk, with `local` applied but no translation. Throws Damage.
    [[nodiscard]] Extent peek(const otf2::LocalDefinitions& local) const;
    /// Of both files.
    [[nodiscard]] std::uint64_t bytes() const { return files.event_bytes() + files.definition_bytes(); }
};

} // namespace froom
