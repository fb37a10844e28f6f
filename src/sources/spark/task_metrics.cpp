#include "sources/spark/task_metrics.hpp"

#include "model/time_text.hpp"

namespace froom::sources::spark {
namespace {

struct Reading {
    std::string name;
    std::int64_t value;
};

struct Unit {
    std::string_view name;
    int exponent;
};

/// Spark names no units. Its times are milliseconds, except for CPU times and the time of a shuffle's writing.
Unit unit_of(std::string_view metric) {
    const auto has = [&](std::string_view word) { return metric.find(word) != std::string_view::npos; };
    if (metric.ends_with("Time") || metric.ends_with("Duration")) {
        return {"s", has("CPU") || has("Shuffle Write Time") ? -9 : -3};
    }
    return {has("Bytes") || has("Memory") || has("Size") ? "B" : "#", 0};
}

/// The numbers in an object and in the groups within it, which give their name: "Input: Bytes Read".
void collect(const json::Token& object, const std::string& prefix, unsigned levels, std::vector<Reading>& readings) {
    json::for_each_member(object, [&](std::string_view key, const json::Token& token) {
        constexpr std::string_view suffix = " Metrics";
        if (const auto value = parse_decimal(token.text, 0)) {
            readings.push_back({prefix + std::string(key), *value});
        } else if (levels > 1) {
            key.remove_suffix(key.ends_with(suffix) ? suffix.size() : 0);
            collect(token, fmt::format("{}{}: ", prefix, key), levels - 1, readings);
        }
    });
}

void add_readings(logs::LogBuilder& log, const std::vector<Reading>& readings, const logs::Item& task,
                  Nanoseconds end) {
    constexpr std::size_t most_members = 255;
    std::vector<Ref<MetricMember>> members;
    for (const Reading& reading : readings) {
        const Unit unit = unit_of(reading.name);
        members.push_back(
            log.catalog.member(reading.name, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_INT64, unit.name, unit.exponent));
        log.value(Value::of(reading.value));
        if (members.size() == most_members || &reading == &readings.back()) {
            log.sample(task.track, end, log.catalog.metric(members), task.family);
            members.clear();
        }
    }
}

} // namespace

void add_task_metrics(logs::LogBuilder& log, const Object& event, const logs::Item& task, Nanoseconds end) {
    constexpr unsigned levels = 3;
    std::vector<Reading> readings;
    collect(event["Task Metrics"], "", levels, readings);
    add_readings(log, readings, task, end);

    // Spark writes zeros if it did not poll the executor while the task ran.
    readings.clear();
    collect(event["Task Executor Metrics"], "Executor peak: ", 1, readings);
    if (std::any_of(readings.begin(), readings.end(), [](const Reading& reading) { return reading.value > 0; })) {
        add_readings(log, readings, task, end);
    }
}

} // namespace froom::sources::spark
