#pragma once

#include "sources/json/json_object.hpp"
#include "sources/log/log_builder.hpp"

namespace froom::sources::flink {

/// Flink's times are milliseconds since 1970, and 0 or -1 for never, which is 0 here.
Nanoseconds time_of(const json::Token& token);

/// The states of an attempt, in the order in which it passes them. It starts when it is deployed.
inline constexpr std::array<std::string_view, 6> states{"CREATED",      "SCHEDULED", "DEPLOYING",
                                                        "INITIALIZING", "RUNNING",   "CANCELING"};
using StateTimes = std::array<Nanoseconds, states.size()>;

/// One execution of a subtask.
struct Attempt {
    explicit Attempt(const json::Object& details);

    /// Takes the times at which its states began, if they are this attempt's. Flink has them only for the last.
    void adopt(const StateTimes& times, Nanoseconds ended);
    /// Adds its slices, and its metrics at its end. Attributes given before belong to the attempt.
    void write(logs::LogBuilder& log, logs::TrackId track, const std::string& vertex) const;

    /// In milliseconds, by Flink's own count: how long it was busy, and how long idle or back-pressured.
    [[nodiscard]] std::pair<double, double> load() const;

    std::string status;
    /// Both are empty if it never got a slot.
    std::string host;
    std::string task_manager;
    std::string failure;
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    StateTimes began{};
    std::array<std::optional<std::int64_t>, 7> metrics;
};

} // namespace froom::sources::flink
