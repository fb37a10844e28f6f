#include "io/external_sort.hpp"

#include <gtest/gtest.h>

#include <random>

namespace froom {
namespace {

TEST(ExternalSort, SortsWhatDoesNotFitInMemory) {
    for (const std::size_t count : {0U, 100U, 101U, 5000U}) {
        std::mt19937_64 random(count);
        io::ExternalSort<std::uint64_t> sort(100 * sizeof(std::uint64_t));
        std::vector<std::uint64_t> wanted(count);
        for (std::uint64_t& number : wanted) {
            sort.add(number = random() % 1000);
        }
        std::sort(wanted.begin(), wanted.end());
        std::vector<std::uint64_t> found;
        while (const auto number = sort.next()) {
            found.push_back(*number);
        }
        EXPECT_EQ(found, wanted);
    }
}

TEST(ExternalSort, MergesAnyNumberOfAscendingStretches) {
    for (std::uint64_t stretches = 1; stretches < 12; ++stretches) {
        io::ExternalSort<std::uint64_t> sort;
        for (std::uint64_t at = 0; at < 100 * stretches; ++at) {
            sort.add(at % 100 * stretches + at / 100);
        }
        for (std::uint64_t wanted = 0; wanted < 100 * stretches; ++wanted) {
            ASSERT_EQ(sort.next(), wanted) << stretches;
        }
        EXPECT_FALSE(sort.next());
    }
}

/// Wider than one half of the mask, and not a multiple of four words.
struct Record {
    std::uint32_t group = 0;
    std::uint32_t time = 0;
    std::array<std::uint32_t, 35> load{};

    [[nodiscard]] std::uint64_t bucket() const { return std::uint64_t{group} << 32U | time / 16; }
    friend auto operator<=>(const Record&, const Record&) = default;
};

std::vector<Record> random_records(std::size_t count, std::uint32_t groups) {
    std::mt19937 random(groups);
    const auto below = [&](std::uint32_t end) { return static_cast<std::uint32_t>(random() % end); };
    std::vector<Record> records(count);
    for (Record& record : records) {
        record = {below(groups), below(5000)};
        record.load.at(below(35)) = below(3) << 31U | below(2);
    }
    return records;
}

std::vector<Record> all_of(io::ExternalSort<Record>& sort) {
    std::vector<Record> found;
    while (const auto record = sort.next()) {
        found.push_back(*record);
    }
    return found;
}

TEST(ExternalSort, KeepsEveryWordThroughBucketsPackingAndSeveralPasses) {
    for (const std::size_t held : {2U, 700U, 10'000U}) {
        for (const std::uint32_t groups : {1U, 7U, 4'000'000'000U}) {
            std::vector<Record> records = random_records(3000, groups);
            io::ExternalSort<Record> sort(held * sizeof(Record));
            std::for_each(records.begin(), records.end(), [&](const Record& record) { sort.add(record); });
            std::sort(records.begin(), records.end());
            EXPECT_TRUE(all_of(sort) == records) << held << " held, " << groups << " groups";
        }
    }
}

TEST(ExternalSort, TakesShortAndLongListsThatAnotherHasPacked) {
    std::vector<Record> records = random_records(6000, 3);
    io::ExternalSort<Record> sender;
    io::ExternalSort<Record> receiver;
    receiver.add_packed(sender.packed(std::span(records).first(10)));
    receiver.add_packed(sender.packed(std::span(records).subspan(10)));
    std::sort(records.begin(), records.end());
    EXPECT_TRUE(all_of(receiver) == records);
}

} // namespace
} // namespace froom
