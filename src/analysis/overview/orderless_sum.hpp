#pragma once

#include <cmath>
#include <cstdint>

namespace froom::analysis::overview {

/// Adds up to 2^31 finite numbers, and gives the same bits in whatever order and grouping they come.
///
/// A number is cut into digits of 32 bits at fixed binary places, and the two highest places in use are summed as
/// integers. Nothing is carried between places, so it does not matter when a lower place is given up.
class OrderlessSum {
public:
    OrderlessSum() = default;
    explicit OrderlessSum(double number) {
        if (number != 0) {
            place_ = (std::ilogb(number) - lowest_exponent) / digit_bits;
            const double scaled = std::ldexp(number, -exponent());
            high_ = static_cast<std::int64_t>(scaled);
            low_ = static_cast<std::int64_t>((scaled - static_cast<double>(high_)) * digit_base);
        }
    }

    OrderlessSum& operator+=(OrderlessSum other) {
        raise_to(other.place_);
        other.raise_to(place_);
        high_ += other.high_;
        low_ += other.low_;
        return *this;
    }

    /// Dividing first keeps the mean of the largest numbers finite.
    [[nodiscard]] double divided_by(double count) const {
        return std::ldexp((static_cast<double>(high_) + static_cast<double>(low_) / digit_base) / count, exponent());
    }

private:
    static constexpr int digit_bits = 32;
    static constexpr double digit_base = 0x1p32;
    static constexpr int lowest_exponent = -34 * digit_bits;

    [[nodiscard]] int exponent() const { return place_ * digit_bits + lowest_exponent; }

    void raise_to(int place) {
        if (place > place_) {
            low_ = place == place_ + 1 ? high_ : 0;
            high_ = 0;
            place_ = place;
        }
    }

    std::int64_t high_ = 0;
    std::int64_t low_ = 0;
    int place_ = 0;
};

} // namespace froom::analysis::overview
