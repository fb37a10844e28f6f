#include "sinks/export/format.hpp"

namespace froom::sinks::data {

Legend::Legend(const Catalog& known, const Clock& clock, std::optional<Ticks> origin)
    : catalog(known), ticks_per_second(clock.rate), origin_ticks(origin),
      origin_wall_clock(origin ? clock.covering({*origin, *origin}).wall_clock() : std::nullopt),
      times_(origin.value_or(0), 0, clock.rate, nanoseconds_per_second),
      durations_(0, 0, clock.rate, nanoseconds_per_second) {}

std::string_view Legend::unit_of(Holds holds) {
    if (holds == Holds::time || holds == Holds::duration) {
        return "ns";
    }
    return holds == Holds::bytes ? "bytes" : "";
}

const Schema* Legend::target_of(Holds holds) {
    switch (holds) {
    case Holds::location:
        return &schema_of(TableId::locations);
    case Holds::region:
        return &schema_of(TableId::regions);
    case Holds::communicator:
        return &schema_of(TableId::communicators);
    case Holds::metric:
        return &schema_of(TableId::metrics);
    default:
        return nullptr;
    }
}

} // namespace froom::sinks::data
