#include "analysis/overview/orderless_sum.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace froom::analysis::overview {
namespace {

TEST(OrderlessSum, GivesTheSameBitsInAnyOrderAndGrouping) {
    std::mt19937 random(5);
    for (int round = 0; round < 200; ++round) {
        std::vector<double> numbers(50);
        long double exact = 0;
        double largest = 0;
        for (double& number : numbers) {
            const double mantissa = std::uniform_real_distribution(-1.0, 1.0)(random);
            number = std::ldexp(mantissa, round * 9 - 1000 + static_cast<int>(random() % 150));
            exact += number;
            largest = std::max(largest, std::abs(number));
        }
        std::vector<double> means;
        for (std::size_t groups = 1; groups < 6; ++groups) {
            std::shuffle(numbers.begin(), numbers.end(), random);
            std::vector<OrderlessSum> parts(groups);
            for (const double number : numbers) {
                parts[random() % groups] += OrderlessSum(number);
            }
            OrderlessSum sum;
            for (const OrderlessSum& part : parts) {
                sum += part;
            }
            means.push_back(sum.divided_by(50));
        }
        EXPECT_EQ(means, std::vector(means.size(), means[0]));
        EXPECT_NEAR(means[0], static_cast<double>(exact / 50), largest * 1e-9);
    }
}

} // namespace
} // namespace froom::analysis::overview
