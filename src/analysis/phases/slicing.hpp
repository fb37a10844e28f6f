#pragma once

// Choosing the slices that phases are made of.

#include <cstddef>
#include <vector>

namespace froom::analysis::phases {

inline constexpr std::size_t most_slices = 256;

/// Spreads amounts over `count` equal slices that cover the same time.
std::vector<double> resliced(const std::vector<double>& amounts, std::size_t count);

/// How many slices suit these series. It is `most_slices`, unless the run repeats itself more slowly than that: then
/// slices would differ by the part of an iteration that they hold, which drowns any disturbance. So a count is sought
/// at which neighbouring slices are alike, as they are when each is as long as an iteration.
std::size_t choose_slice_count(const std::vector<std::vector<double>>& series);

} // namespace froom::analysis::phases
