#include "fuzz/log_fuzzing.hpp"
#include "sources/paraver/paraver_source.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const auto [records, labels] = froom::test::two_files(data, size);
    const froom::test::FuzzFile names(labels);
    return froom::test::fuzz_log(
        [&](const auto& request, auto& pass) {
            return froom::sources::read_paraver_trace(request, names.path, names.path, pass);
        },
        records);
}
