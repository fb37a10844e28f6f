#pragma once

// The rows that a timeline is drawn from.

#include "model/definitions.hpp"

namespace froom::tables {

struct CallRow {
    Ticks start = 0, end = 0;
    std::uint32_t depth = 0;
    Ref<Region> region;
    Ref<Location> location;
};

struct MessageRow {
    Ref<Location> sender, receiver;
    Ticks send_time = 0, receive_time = 0;
    std::uint64_t bytes = 0;
    Ref<Comm> communicator;
    std::uint32_t tag = 0;
};

struct SampleRow {
    Ticks time = 0;
    Ref<Location> location;
    std::uint64_t metric = 0;
    double value = 0;
};

} // namespace froom::tables
