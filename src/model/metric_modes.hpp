#pragma once

#include "model/definitions.hpp"
#include "model/stream.hpp"

namespace froom {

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

/// The latest values of the metrics that every Enter and Leave of a location must have.
struct StrictMetrics {
    void note(const MetricModes& modes, const Event& event) {
        if (modes.is_strict(event)) {
            latest[event.fields[0]] = event;
        }
    }
    /// Hands on a new event. An Enter or a Leave repeats these values first.
    void put_with(Event& event, EventSink& next) const {
        for (auto entry = latest.begin(); entry != latest.end() && (enters(event) || leaves(event)); ++entry) {
            Event metric = entry->second;
            metric.time = event.time;
            next.put(metric);
        }
        next.put(event);
    }

    std::map<std::uint64_t, Event> latest;
};

/// Counts the synchronous metrics that stand just before each event of a location. Nothing may come between them and
/// their Enter or Leave.
class MetricsBefore {
public:
    /// Takes each event in order, and returns its count.
    std::uint16_t pass(const MetricModes& modes, const Event& event) {
        const std::uint16_t count = std::exchange(time_, event.time) == event.time ? count_ : 0;
        count_ = static_cast<std::uint16_t>(modes.is_synchronous(event) ? count + 1 : 0);
        return count;
    }
    /// Whether the next event may have any. If not, Enters and Leaves need not be passed.
    [[nodiscard]] bool any() const { return count_ != 0; }

private:
    std::uint16_t count_ = 0;
    Ticks time_ = 0;
};

} // namespace froom
