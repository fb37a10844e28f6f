#pragma once

#include <cstdint>
#include <functional>

namespace froom::analysis::anomalies {

struct Measure {
    double duration = 0;
    /// 0 if it is not known.
    double size = 0;
};

/// What is usual for the tasks of one kind. It takes a fixed amount of memory.
class Judge {
public:
    using Measures = std::function<Measure(std::uint64_t)>;

    /// `measure(at)` gives the tasks by ascending duration. There is at least one.
    Judge(std::uint64_t count, const Measures& measure);

    [[nodiscard]] double expected(double size) const;
    [[nodiscard]] bool is_anomalous(const Measure& task) const;

private:
    /// Fits the exponent to the tasks that are not anomalous so far. False if the sizes explain nothing.
    bool fit(std::uint64_t count, const Measures& measure);
    /// Sets the median and the fence from the `reduced` durations in ascending order.
    void find_quartiles(std::uint64_t count, const std::function<double()>& next);
    [[nodiscard]] double reduced(const Measure& task) const;

    /// A duration is divided by its size to this power before it is compared with others.
    double exponent_ = 0;
    double median_ = 0;
    double fence_ = 0;
};

} // namespace froom::analysis::anomalies
