#pragma once

// The anchor properties by which a trace remembers what its reader must know. Each is "true" or absent.

#include <string_view>

namespace froom {

/// Its inputs were laid over each other, so which came first is not known.
inline constexpr std::string_view overlaid_property = "FROOM::OVERLAID";
/// Its inputs were placed by the times of their files.
inline constexpr std::string_view by_file_times_property = "FROOM::PLACED_BY_FILE_TIMES";
/// A cut has taken some of its time away.
inline constexpr std::string_view cut_property = "FROOM::CUT";

} // namespace froom
