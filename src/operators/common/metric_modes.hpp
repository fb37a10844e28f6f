#pragma once

#include "model/definitions.hpp"
#include "model/event.hpp"

namespace froom::operators {

/// When each metric is recorded.
class MetricModes {
public:
    MetricModes() = default;
    explicit MetricModes(const Definitions& definitions) {
        for (const Metric& metric : definitions.metrics) {
            const Metric* described = metric.is_instance ? definitions.metrics.find(metric.metric_class) : &metric;
            modes_.push_back(described != nullptr ? described->occurrence : asynchronous);
        }
    }

    /// Whether the event is a Metric that belongs to the Enter, Leave or sample after it.
    [[nodiscard]] bool is_synchronous(const Event& event) const {
        return mode(event) == OTF2_METRIC_SYNCHRONOUS || is_strict(event);
    }
    /// Whether it is one that every Enter and Leave must have.
    [[nodiscard]] bool is_strict(const Event& event) const { return mode(event) == OTF2_METRIC_SYNCHRONOUS_STRICT; }

    FROOM_FIELDS(modes_)

private:
    static constexpr OTF2_MetricOccurrence asynchronous = OTF2_METRIC_ASYNCHRONOUS;

    [[nodiscard]] OTF2_MetricOccurrence mode(const Event& event) const {
        return event.type == EventType::Metric && event.fields[0] < modes_.size() ? modes_[event.fields[0]]
                                                                                  : asynchronous;
    }

    std::vector<OTF2_MetricOccurrence> modes_;
};

} // namespace froom::operators
