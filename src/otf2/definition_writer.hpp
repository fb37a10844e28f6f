#pragma once

#include "model/anchor.hpp"
#include "model/definitions.hpp"
#include "otf2/layout.hpp"

namespace froom::otf2 {

/// Writes the global definitions, the markers and, last, the anchor. The definition chunks are the smallest that hold
/// every record, and no smaller than `layout.definition_chunk`.
void write_archive(const ArchiveLayout& layout, const Anchor& anchor, const Definitions& definitions);

} // namespace froom::otf2
