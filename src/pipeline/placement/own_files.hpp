#pragma once

// Tells what froom-mpi wrote, in this or an earlier release, from the user's files.

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace froom::pipeline {

inline constexpr std::string_view own_anchor = "traces.otf2";
/// How the name of a folder ends in which a merge is, or was, at work.
inline constexpr std::string_view work_folder_suffix = ".froom-partial";
/// Score-P's files beside an anchor, which a merge keeps in inputs/LABEL.
inline constexpr std::array<std::string_view, 4> companion_names{"MANIFEST.md", "profile.cubex", "scorep.cfg",
                                                                 "scorep.filter"};

enum class OwnFile : std::uint8_t {
    none,
    result,  ///< it can be made again from the inputs
    aliases, ///< a map of --anonymize-map, which cannot
};

/// By the content. What cannot be read is none of ours.
OwnFile own_file(const std::string& path);

/// What lies in the folder of a merge, in order. A folder stands for all beneath it.
struct FolderContents {
    explicit FolderContents(const std::filesystem::path& folder);

    /// The archive and its attachments.
    std::vector<std::filesystem::path> merged;
    std::vector<std::filesystem::path> others;
};

} // namespace froom::pipeline
