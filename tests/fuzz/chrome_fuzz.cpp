#include "fuzz/log_fuzzing.hpp"
#include "sources/chrome/chrome_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return froom::test::fuzz_log(froom::sources::read_chrome_trace, data, size);
}
