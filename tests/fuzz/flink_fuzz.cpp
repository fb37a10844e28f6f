#include "fuzz/log_fuzzing.hpp"
#include "sources/flink/flink_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return froom::test::fuzz_log(froom::sources::read_flink_archive, data, size);
}
