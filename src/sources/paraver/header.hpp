#pragma once

#include "model/time.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace froom::sources::paraver {

inline constexpr std::string_view header_start = "#Paraver";

/// The first line of a .prv file.
struct Header {
    static constexpr std::uint64_t most_threads = 1U << 22U;

    struct Task {
        /// Among the threads of all applications.
        std::uint32_t first_thread = 0;
        std::uint32_t threads = 0;
        /// From 1, or 0 if the trace has no nodes.
        std::uint32_t node = 0;
    };

    /// Nothing if the line is none, or has more than `most_threads`.
    static std::optional<Header> parse(std::string_view line);

    /// When the file was made, which may be long after the run.
    std::string date;
    /// The unit of all times.
    Nanoseconds unit = 1000;
    std::uint64_t duration = 0;
    std::vector<std::vector<Task>> applications;
};

} // namespace froom::sources::paraver
