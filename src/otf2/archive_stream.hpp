#pragma once

#include "otf2/stored_events.hpp"

namespace froom::otf2 {

/// What stays open from one location to the next.
struct OpenFolders {
    io::Folder input;
    io::Folder output;
};

/// The translated events of one location of an archive on disk.
class ArchiveStream final : public EventSource {
public:
    explicit ArchiveStream(StoredEvents stored) : stored_(std::move(stored)) {}

    void read(EventSink& sink, Pass& pass) const override;
    /// From the first and the last chunk.
    [[nodiscard]] Extent extent(Pass& pass) const override;
    /// A missing or empty file, or a large one that is cut.
    void check_early() const override;
    [[nodiscard]] const StoredEvents* stored() const override { return &stored_; }
    [[nodiscard]] std::shared_ptr<const EventSource> retranslated(const Retranslate& change) const override;

private:
    void read_until_damage(EventSink& sink, Pass& pass) const;
    void read_through_library(EventSink& sink, Pass& pass) const;

    StoredEvents stored_;
};

/// Writes the events as a new file on the fused path. Nothing, and no file, if they must take the general one.
std::optional<Extent> copy_events(const StoredEvents& stored, const std::string& path, std::uint64_t chunk_size,
                                  OpenFolders& folders, Pass& pass);

/// Writes the .evt and the empty .def of a location.
Extent write_location(const EventSource& events, const ArchiveLayout& layout, std::uint64_t location,
                      OpenFolders& folders, Pass& pass);

} // namespace froom::otf2
