#include "fuzz/log_fuzzing.hpp"
#include "sources/paje/paje_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    return froom::test::fuzz_log(froom::sources::read_paje_trace, data, size);
}
