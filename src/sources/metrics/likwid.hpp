#pragma once

#include "sources/metrics/csv_table.hpp"

#include <cstdint>
#include <vector>

namespace froom::sources::metrics {

/// The timeline of `likwid-perfctr -t`. Its header names each metric once, while a row holds it for every hardware
/// thread, and the rows of several groups of metrics take turns.
class LikwidTimeline {
public:
    /// Whether this is the row that lists the hardware threads.
    static bool begins_with(const Cells& row);

    LikwidTimeline(CsvFile& file, const Cells& threads);

    /// False for a row that is neither the header of a group nor its values.
    bool take(const Cells& row, std::uint64_t line);

private:
    CsvFile& file_;
    /// By hardware thread.
    std::vector<std::uint32_t> series_;
    /// The quantities of each group.
    std::vector<std::vector<std::uint32_t>> groups_;
};

} // namespace froom::sources::metrics
