#pragma once

#include "io/unchanged.hpp"
#include "model/serial.hpp"

#include <optional>
#include <string>

namespace froom::otf2 {

inline constexpr std::string_view anchor_suffix = ".otf2";
/// The name of every archive that we write.
inline constexpr std::string_view archive_name = "traces";

/// Where the files of an archive are, and how they are cut into chunks.
struct ArchiveLayout {
    /// The anchor's path without its suffix, which is also the folder of the event files.
    std::string base;
    std::uint64_t event_chunk = 0;
    std::uint64_t definition_chunk = 0;
    /// False for SION, whose container files only libotf2 can read.
    bool plain_files = true;
    /// Of an archive that is read.
    io::Stamp anchor_stamp;
    FROOM_FIELDS(base, event_chunk, definition_chunk, plain_files, anchor_stamp)

    [[nodiscard]] std::string anchor() const { return base + std::string(anchor_suffix); }
    [[nodiscard]] std::string global_definitions() const { return base + ".def"; }
    [[nodiscard]] std::string markers() const { return base + ".marker"; }
    [[nodiscard]] std::string events(std::uint64_t location) const { return stem(location) + ".evt"; }
    [[nodiscard]] std::string local_definitions(std::uint64_t location) const { return stem(location) + ".def"; }
    /// Throws an Error if another archive has taken the place of the one that was opened.
    void expect_unchanged() const { io::expect_unchanged(anchor(), anchor_stamp); }

private:
    [[nodiscard]] std::string stem(std::uint64_t location) const { return base + '/' + std::to_string(location); }
};

/// What is known of a location's files before they are read.
struct LocationFiles {
    std::uint64_t id = 0;
    std::uint64_t declared_events = 0;
    /// Nothing for a file that is missing.
    std::optional<io::Stamp> events;
    std::optional<io::Stamp> definitions;
    /// Whether any location of the archive has a local definition file. Then all with events need one.
    bool expects_definitions = false;

    [[nodiscard]] std::uint64_t event_bytes() const { return events ? events->size : 0; }
    [[nodiscard]] std::uint64_t definition_bytes() const { return definitions ? definitions->size : 0; }
};

} // namespace froom::otf2
