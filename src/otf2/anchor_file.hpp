#pragma once

#include "model/anchor.hpp"
#include "otf2/layout.hpp"
#include "otf2/library.hpp"

namespace froom::otf2 {

/// An open anchor file.
struct AnchorFile {
    /// Throws Damage.
    explicit AnchorFile(const std::string& path);

    ErrorWatch errors;
    ReaderHandle reader;
    Anchor anchor;
    ArchiveLayout layout;
    std::string version;
    std::uint64_t definitions = 0;
    bool has_derived_data = false; ///< snapshots or thumbnails
};

/// Whether an anchor is that of an archive which froom-mpi wrote.
bool is_own_archive(const std::string& anchor_path);

} // namespace froom::otf2
