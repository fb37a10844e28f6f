#pragma once

// The logs of TAU and Paraver consist of several files, which know each other only by name.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace froom::sources {

/// The node of a file named tautrace.NODE.CONTEXT.THREAD.trc.
std::optional<std::uint16_t> tau_node_of(const std::string& path);

/// Where the files that hold a trace's names would be, the likeliest of each kind first.
std::vector<std::string> companions_of(const std::string& trace);

/// The first of those that exists and has this ending, or else the empty text.
std::string find_companion(const std::string& trace, std::string_view ending);

} // namespace froom::sources
