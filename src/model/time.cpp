#include "model/time.hpp"

#include <cmath>

namespace froom {

std::optional<Nanoseconds> Clock::wall_clock() const {
    // No machine has been up for thirty years, so an offset between 2010 and 2100 is a date.
    constexpr std::uint64_t year_2010 = 1'262'304'000;
    constexpr std::uint64_t year_2100 = 4'102'444'800;
    if (realtime || offset / rate < year_2010 || offset / rate >= year_2100) {
        return realtime;
    }
    return static_cast<Nanoseconds>(rescale(offset, rate, nanoseconds_per_second));
}

Clock Clock::covering(const Span& span) const {
    Clock moved{rate, span.empty() ? offset : span.first, span.length(), realtime};
    if (realtime) {
        const Wide later = rescale(Wide{moved.offset} - offset, rate, nanoseconds_per_second);
        moved.realtime = static_cast<Nanoseconds>(*realtime + later);
    }
    return moved;
}

TimeMap::TimeMap(Ticks origin, Ticks target, std::uint64_t from_rate, std::uint64_t to_rate)
    : origin_(origin), target_(target), from_(from_rate), to_(to_rate), whole_(to_rate / from_rate),
      fraction_(static_cast<std::uint64_t>((UnsignedWide{to_rate % from_rate} << 64U) / from_rate)) {
    const UnsignedWide until_overflow = UnsignedWide{undefined64 - target} * from_rate / to_rate;
    reach_ = static_cast<Ticks>(std::min<UnsignedWide>(until_overflow, undefined64 - origin));
}

Wide TimeMap::unclamped(Ticks time, double fraction) const {
    const auto part = static_cast<Wide>(std::floor(fraction * static_cast<double>(to_)));
    return target_ + rescale((Wide{time} - origin_) * to_ + part, from_, 1);
}

Ticks TimeMap::clamped(Ticks time) const {
    return static_cast<Ticks>(std::clamp<Wide>(unclamped(time), 0, undefined64));
}

} // namespace froom
