#pragma once

#include "model/anchor.hpp"
#include "model/definitions.hpp"
#include "model/findings.hpp"
#include "otf2/layout.hpp"

namespace froom::otf2 {

/// All of an archive but its locations' files.
struct Archive {
    ArchiveLayout layout;
    std::string version;
    Anchor anchor;
    Definitions definitions;
    FileIds ids;
};

/// Reads the anchor, the global definitions and the markers. Throws Damage. With `salvage`, definitions of a newer
/// OTF2 and a damaged marker file are left out and noted.
Archive read_archive(const std::string& anchor_path, const std::string& label, bool salvage, Findings& findings);

} // namespace froom::otf2
