#include "text_logs.hpp"

#include "random.hpp"

#include <fmt/chrono.h>
#include <fmt/os.h>

#include <array>

namespace benchmark {
namespace {

constexpr std::uint64_t first_second = 1'712'195'495;

/// Microseconds with three decimals.
std::string microseconds(std::uint64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

constexpr std::uint64_t events_per_launch = 6;

void write_launch(fmt::ostream& file, std::uint64_t id, Random& random) {
    constexpr std::array operators{"addmm", "conv2d", "relu_", "layer_norm", "softmax", "bmm", "copy_", "gelu"};
    const char* const name = operators.at(random.mostly_small(operators.size()));
    const std::uint64_t begin = first_second * 1'000'000'000 + id * 50'000 + random.below(5000);
    const std::uint64_t thread = 4100 + id % 4;
    const std::string launch = microseconds(begin + 3000);
    const std::string kernel = microseconds(begin + 20'000);
    file.print(R"(,
{{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 4100, "tid": {0}, "ts": {1}, "dur": {2}, )"
               R"("args": {{"External id": {3}, "cbid": 211, "correlation": {3}}}}},
{{"ph": "s", "id": {3}, "pid": 4100, "tid": {0}, "ts": {1}, "cat": "ac2g", "name": "ac2g"}})",
               thread, launch, microseconds(2000 + random.below(6000)), id);
    file.print(R"(,
{{"ph": "X", "cat": "cpu_op", "name": "aten::{}", "pid": 4100, "tid": {}, "ts": {}, "dur": {}, )"
               R"("args": {{"External id": {}, "Sequence number": {}, "Input type": ["float", "float"], )"
               R"("Input Dims": [[64, {}], [64, 1024]]}}}})",
               name, thread, microseconds(begin), microseconds(12'000 + random.below(20'000)), id, id / 4,
               128U << random.below(4));
    file.print(R"(,
{{"ph": "X", "cat": "kernel", "name": "void at::native::{0}_kernel<float, {1}>", )"
               R"("pid": 0, "tid": 7, "ts": {2}, "dur": {3}, "args": {{"External id": {4}, "device": 0, "stream": 7, )"
               R"("correlation": {4}, "registers per thread": 32, "shared memory": 0, "blocks per SM": 9.48, )"
               R"("grid": [1024, 1, 1], "block": [128, 1, 1]}}}},
{{"ph": "f", "id": {4}, "pid": 0, "tid": 7, "ts": {2}, "cat": "ac2g", "name": "ac2g", "bp": "e"}},
{{"ph": "C", "name": "memory", "pid": 4100, "tid": 0, "ts": {2}, "args": {{"allocated": {5}}}}})",
               name, random.below(32), kernel, microseconds(1000 + random.below(40'000)), id, random.below(1U << 30U));
}

} // namespace

std::uint64_t write_chrome_trace(const std::string& path, std::uint64_t events) {
    fmt::ostream file = fmt::output_file(path);
    file.print(R"({{"schemaVersion": 1, "traceEvents": [
{{"ph": "M", "name": "process_name", "pid": 4100, "tid": 0, "args": {{"name": "python"}}}})");
    Random random(1);
    const std::uint64_t launches = events / events_per_launch;
    for (std::uint64_t id = 1; id <= launches; ++id) {
        write_launch(file, id, random);
    }
    file.print("\n]}}\n");
    file.close();
    return launches * events_per_launch;
}

std::uint64_t write_metric_table(const std::string& path, std::uint64_t values) {
    constexpr std::uint64_t hosts = 4;
    constexpr std::uint64_t devices = 4;
    constexpr std::uint64_t values_per_device = 3;
    fmt::ostream file = fmt::output_file(path);
    file.print("timestamp,host");
    for (std::uint64_t device = 0; device < devices; ++device) {
        file.print(",load{0} [%],memory{0} [MiB],power{0} [W]", device);
    }
    Random random(1);
    const std::uint64_t rows = values / (devices * values_per_device);
    for (std::uint64_t row = 0; row < rows; ++row) {
        const std::uint64_t tenths = row / hosts;
        file.print("\n{:%FT%T}.{}00Z,n{:04}", fmt::gmtime(static_cast<std::time_t>(first_second + tenths / 10)),
                   tenths % 10, 1 + row % hosts);
        for (std::uint64_t device = 0; device < devices; ++device) {
            const std::uint64_t centiwatts = 6000 + random.below(30'000);
            const std::uint64_t mebibytes = random.below(81'920);
            file.print(",{},{},{}.{:02}", random.below(101), mebibytes, centiwatts / 100, centiwatts % 100);
        }
    }
    file.print("\n");
    file.close();
    return rows * devices * values_per_device;
}

} // namespace benchmark
