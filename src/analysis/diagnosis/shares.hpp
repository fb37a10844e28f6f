#pragma once

#include "analysis/diagnosis/second_reading.hpp"

namespace froom::analysis::diagnosing {

/// Adds up the shares of one location after another.
class ShareSums {
public:
    explicit ShareSums(const SecondReading& reading) : reading_(reading), sums_(reading.slots() / 2) {}

    void add(std::uint64_t slot, double time, Span when) {
        Sum& sum = sums_[slot / 2];
        if (sum.time == 0) {
            used_.push_back(slot);
        }
        sum.time += time;
        if (time > sum.most) {
            sum.most = time;
            sum.worst = when;
        }
    }

    void end(Ref<Location> location) {
        for (const std::uint64_t slot : used_) {
            if (const Sum sum = std::exchange(sums_[slot / 2], {}); sum.time != 0) {
                shares.push_back({reading_.site(location, slot), sum.time, sum.worst});
            }
        }
        used_.clear();
    }

    std::vector<Share> shares;

private:
    struct Sum {
        double time = 0;
        double most = 0;
        Span worst;
    };

    const SecondReading& reading_;
    std::vector<Sum> sums_;
    std::vector<std::uint64_t> used_;
};

} // namespace froom::analysis::diagnosing
