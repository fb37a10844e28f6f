#pragma once

#include "model/translation.hpp"
#include "otf2/layout.hpp"
#include "otf2/local_definitions.hpp"

namespace froom::otf2 {

/// What the streams of one input share.
struct ArchiveAccess {
    ArchiveLayout layout;
    std::shared_ptr<const Translation> translation;
    bool use_library = false;
    /// Keep the whole events before damage, close the regions that are open there, and note the loss.
    bool salvage = false;
};

/// What stays open from one location to the next.
struct OpenFolders {
    io::Folder input;
    io::Folder output;
};

/// The translated events of one location of an archive on disk.
class ArchiveStream final : public EventSource {
public:
    ArchiveStream(std::shared_ptr<const ArchiveAccess> access, const LocationFiles& files)
        : access_(std::move(access)), files_(files) {}

    void read(EventSink& sink, Pass& pass) const override;
    /// From the first and the last chunk.
    [[nodiscard]] Extent extent(Pass& pass) const override;

    /// Throws now the Damage that a long merge would meet late: a missing or empty file, or a large one that is cut.
    void check_early() const;
    /// Writes the events as a new file on the fused path. Nothing, and no file, if they must take the general one.
    [[nodiscard]] std::optional<Extent> copy_to(const std::string& path, std::uint64_t chunk_size, OpenFolders& folders,
                                                Pass& pass) const;

    /// Whether there is an event file. Throws Damage if one is needed.
    [[nodiscard]] bool has_event_file() const;
    [[nodiscard]] LocalDefinitions local_definitions(io::Folder* via = nullptr) const;
    /// From the first and the last chunk, with `local` applied but no translation. Throws Damage.
    [[nodiscard]] Extent peek(const LocalDefinitions& local) const;

    [[nodiscard]] const ArchiveAccess& access() const { return *access_; }
    [[nodiscard]] const LocationFiles& files() const { return files_; }

private:
    [[nodiscard]] ChunkFile event_file(io::Folder* via = nullptr) const;
    void read_until_damage(EventSink& sink, Pass& pass) const;
    void read_through_library(EventSink& sink, Pass& pass) const;

    std::shared_ptr<const ArchiveAccess> access_;
    LocationFiles files_;
};

/// Writes the .evt and the empty .def of a location.
Extent write_location(const EventSource& events, const ArchiveLayout& layout, std::uint64_t location,
                      OpenFolders& folders, Pass& pass);

} // namespace froom::otf2
