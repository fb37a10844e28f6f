#include "fuzz/log_fuzzing.hpp"
#include "sources/tau/tau_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto [types, records] = froom::test::two_files(data, size);
    const froom::test::FuzzFile edf(types);
    return froom::test::fuzz_log(
        [&](const auto& request, auto& pass) { return froom::sources::read_tau_trace(request, edf.path, pass); },
        records);
}
