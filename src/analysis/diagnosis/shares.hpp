#pragma once

#include "analysis/diagnosis/second_reading.hpp"

#include <cmath>

namespace froom::analysis::diagnosing {

/// A sum of times with fractions of a tick, which is the same in whatever order they come.
class FineTime {
public:
    void add(double time) {
        const double parts = std::min(time, 0x1p64) * parts_of_tick;
        parts_ += parts < 0x1p62 ? std::llrint(parts) : static_cast<Wide>(parts); // the first is quicker
    }
    /// The last bits are noise, and would keep a whole number from being one.
    [[nodiscard]] double ticks() const {
        constexpr std::int64_t kept = 1U << 26U;
        return std::nearbyint(static_cast<double>(parts_) / (double{parts_of_tick} / kept)) / kept;
    }

private:
    static constexpr std::int64_t parts_of_tick = std::int64_t{1} << 36U;
    Wide parts_ = 0;
};

/// Adds up the shares of one location after another, in any order.
class ShareSums {
public:
    explicit ShareSums(const SecondReading& reading) : reading_(reading), sums_(reading.slots() / 2) {}

    void add(std::uint64_t slot, double time, Span when) {
        Sum& sum = sums_[slot / 2];
        sum.time.add(time);
        if (time >= sum.most) [[unlikely]] {
            if (sum.most < 0) {
                used_.push_back(slot);
            }
            if (time > sum.most || std::tie(when.first, when.last) < std::tie(sum.worst.first, sum.worst.last)) {
                sum.most = time;
                sum.worst = when;
            }
        }
    }

    void end(Ref<Location> location) {
        for (const std::uint64_t slot : used_) {
            if (const Sum sum = std::exchange(sums_[slot / 2], {}); sum.time.ticks() != 0) {
                shares.push_back({reading_.site(location, slot), sum.time.ticks(), sum.worst});
            }
        }
        used_.clear();
    }

    std::vector<Share> shares;

private:
    struct Sum {
        FineTime time;
        double most = -1;
        Span worst;
    };

    const SecondReading& reading_;
    std::vector<Sum> sums_;
    std::vector<std::uint64_t> used_;
};

} // namespace froom::analysis::diagnosing
