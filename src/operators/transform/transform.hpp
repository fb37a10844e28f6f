#pragma once

#include "analysis/context.hpp"
#include "froom/transform.hpp"

namespace froom::operators {

/// Collective: puts the caller's transform on every stream. A survey first learns which regions it adds and which
/// kinds of events it drops, so the regions are defined and the anchor is corrected here.
void add_transform(Context context, const Transform& step, Trace& trace);

} // namespace froom::operators
