#pragma once

#include "model/definitions.hpp"

namespace froom::tables {

struct CallpathProfileRow {
    Ref<Location> location;
    std::uint32_t callpath = 0;
    std::uint64_t visits = 0;
    Ticks inclusive = 0, exclusive = 0;
};

} // namespace froom::tables
