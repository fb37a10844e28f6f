#include "fuzz/log_fuzzing.hpp"
#include "sources/nsight/nsight_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return froom::test::fuzz_log(froom::sources::read_nsight_export, data, size);
}
