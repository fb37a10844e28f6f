#pragma once

#include "sources/metrics/cells.hpp"

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace froom::sources::metrics {

/// Cuts the lines of a table whose columns are aligned with blanks, as monitors print them on a terminal. Blanks may
/// also stand within names and times, so the cut is the one that makes the rows as wide as a header above them.
class AlignedColumns {
public:
    /// Nothing unless the first lines of a file, `text`, hold such a table.
    static std::optional<AlignedColumns> of(std::string_view text);

    /// A row that lacks cells has each under the one above it, and empty ones between.
    void split(std::string_view line, Cells& cells);

private:
    static std::pair<AlignedColumns, std::size_t> best_cut(std::string_view text, std::size_t least_gap);
    void spread(std::string_view line, Cells& cells) const;

    /// How many blanks part two cells.
    std::size_t least_gap_ = 1;
    /// The number of columns; 0 without a header.
    std::size_t width_ = 0;
    /// The time takes this many words, from this one on.
    std::size_t time_words_ = 1;
    std::size_t time_at_ = 0;
    /// Where the cells of the last whole row begin and end.
    std::vector<std::pair<std::size_t, std::size_t>> extents_;
};

} // namespace froom::sources::metrics
