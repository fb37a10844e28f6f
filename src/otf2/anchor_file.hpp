#pragma once

#include "model/anchor.hpp"
#include "model/findings.hpp"
#include "otf2/layout.hpp"

namespace froom::otf2 {

/// What an anchor file holds.
struct AnchorFile {
    /// Throws Damage.
    explicit AnchorFile(const std::string& path);

    Anchor anchor;
    ArchiveLayout layout;
    std::string version;
    std::uint64_t definitions = 0;
    bool has_derived_data = false; ///< snapshots or thumbnails
};

/// Whether an anchor is that of an archive which froom-mpi wrote.
bool is_own_archive(const std::string& anchor_path);

/// OTF2 3.2 allows `-` in the name of a property, for which a reader with an older libotf2 refuses the whole archive.
/// This puts `_` in its place, and says so.
void respell_properties(Anchor& anchor, Findings& findings);

} // namespace froom::otf2
