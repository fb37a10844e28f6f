#pragma once

#include "model/serial.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace froom::analysis::loops {

/// Ascending numbers, such as ranks or iterations, as arithmetic runs.
class Numbers {
public:
    struct Run {
        std::uint64_t first = 0;
        std::uint64_t step = 1;
        std::uint64_t count = 1;

        [[nodiscard]] std::uint64_t last() const { return first + step * (count - 1); }
        friend auto operator<=>(const Run&, const Run&) = default;
    };

    /// It must be greater than all before.
    void add(std::uint64_t number) {
        Run* const run = runs.empty() ? nullptr : &runs.back();
        if (run != nullptr && (run->count == 1 || number == run->last() + run->step)) {
            run->step = number - run->last();
            ++run->count;
        } else if (run != nullptr && run->count == 2 && run->step != 1) { // any two numbers make a run
            const std::uint64_t second = run->last();
            *run = {run->first};
            runs.push_back({second, number - second, 2});
        } else {
            runs.push_back({number});
        }
    }

    [[nodiscard]] bool contains(std::uint64_t number) const {
        const auto run =
            std::partition_point(runs.begin(), runs.end(), [&](const Run& one) { return one.last() < number; });
        return run != runs.end() && number >= run->first && (number - run->first) % run->step == 0;
    }

    [[nodiscard]] std::uint64_t size() const {
        std::uint64_t total = 0;
        for (const Run& run : runs) {
            total += run.count;
        }
        return total;
    }

    friend auto operator<=>(const Numbers&, const Numbers&) = default;

    std::vector<Run> runs;
    FROOM_FIELDS(runs)
};

} // namespace froom::analysis::loops
