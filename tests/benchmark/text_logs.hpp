#pragma once

#include <cstdint>
#include <string>

namespace benchmark {

/// A trace as the PyTorch profiler writes it: operators with a launch inside, kernels on a GPU stream, flows between
/// them, and counters, with arguments and not in order of time. Returns the number of events.
std::uint64_t write_chrome_trace(const std::string& path, std::uint64_t events);

/// A table with a date, a host and a column for each metric. Returns the number of values.
std::uint64_t write_metric_table(const std::string& path, std::uint64_t values);

} // namespace benchmark
