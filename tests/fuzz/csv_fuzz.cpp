#include "fuzz/metric_fuzzing.hpp"
#include "sources/metrics/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return froom::test::fuzz_metrics(froom::sources::metrics::read_csv, data, size);
}
