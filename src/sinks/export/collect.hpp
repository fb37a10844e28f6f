#pragma once

#include "sinks/export/catalog.hpp"
#include "sinks/export/rows.hpp"

namespace froom::sinks::data {

struct Collected {
    std::map<TableId, Rows> tables;
    /// The time of the first event, if any was read.
    std::optional<Ticks> origin;
};

/// Collective: makes the rows of the wanted tables, in at most one pass over the streams.
Collected collect(Context context, const Trace& trace, const Catalog& catalog, const std::vector<TableId>& wanted);

} // namespace froom::sinks::data
