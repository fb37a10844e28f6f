// Any bytes as an event file, read with or without mapping tables and clock offsets.

#include "fuzz/both_paths.hpp"
#include "otf2/local_definitions.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace froom;
    const fuzz::Case given(data, size);
    otf2::LocalDefinitions local;
    if (given.has(fuzz::Case::tables)) {
        local.has_tables = true;
        local.tables.fill({.dense = {2, 1, 0, undefined32, undefined64, 299}, .sparse = {{200, 7}, {65'536, 8}}});
    }
    if (given.has(fuzz::Case::offsets)) {
        local.offsets = {{100, 50}, {1000, -900}, {7'400'000'000'000'000, 12}, {7'400'000'000'100'000, 99}};
    }
    fuzz::compare_paths(given.file, local, given);
    return 0;
}
