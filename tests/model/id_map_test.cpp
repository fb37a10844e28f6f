#include "model/id_map.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace froom {
namespace {

TEST(IdMap, AgreesWithAnOrderedMap) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 200; ++round) {
        std::vector<std::uint64_t> keys;
        std::vector<std::uint32_t> values;
        std::map<std::uint64_t, std::uint64_t> wanted;
        for (std::uint64_t runs = 1 + random() % 6; runs != 0; --runs) {
            const std::uint64_t start = random() % (round % 2 == 0 ? 500 : 1ULL << 50U);
            const std::uint64_t key_step = 1 + random() % 3;
            const std::uint64_t value_step = random() % 5 - 2;
            for (std::uint64_t at = random() % 600; at != 0; --at) {
                keys.push_back(start + at * key_step);
                values.push_back(static_cast<std::uint32_t>(5000 + at * value_step));
                wanted[keys.back()] = values.back();
            }
        }
        const IdMap map(keys, values);
        std::map<std::uint64_t, std::uint64_t> listed;
        map.for_each([&](std::uint64_t key, std::uint64_t value) { listed[key] = value; });
        ASSERT_EQ(listed, wanted);
        for (const std::uint64_t key : keys) {
            ASSERT_EQ(map(key), wanted[key]);
            ASSERT_EQ(map(key + 1), wanted.contains(key + 1) ? wanted[key + 1] : undefined64);
        }
    }
}

TEST(IdMap, StaysSmallForTheLocationsOfALargeRun) {
    std::vector<std::uint64_t> keys;
    std::vector<std::uint32_t> values;
    constexpr std::uint32_t ranks = 20'000;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        for (std::uint32_t thread = 0; thread < 4; ++thread) {
            keys.push_back(std::uint64_t{thread} << 32U | rank);
            values.push_back(thread == 0 ? rank : ranks + 3 * rank + thread - 1);
        }
    }
    const IdMap map(keys, values);
    EXPECT_EQ(map(2ULL << 32U | 7U), ranks + 22);
    EXPECT_LT(to_bytes(map).size(), 200U);
}

} // namespace
} // namespace froom
