#include "sources/flink/attempt.hpp"

#include "model/time_text.hpp"

namespace froom::sources::flink {
namespace {

constexpr std::size_t deploying = 2;
constexpr std::size_t canceling = 5;

constexpr std::array<std::string_view, 7> metric_names{"read-bytes",
                                                       "write-bytes",
                                                       "read-records",
                                                       "write-records",
                                                       "accumulated-busy-time",
                                                       "accumulated-idle-time",
                                                       "accumulated-backpressured-time"};

/// The times of the states, from how long each lasted. One that was never reached lasted -1.
StateTimes reckon_states(const json::Object& durations, Nanoseconds start, Nanoseconds end, bool was_canceled) {
    const auto duration = [&](std::size_t state) {
        constexpr Nanoseconds longest = Nanoseconds{1} << 59U;
        return std::min(logs::parse_time(durations[states[state]].text, 6).value_or(-1), longest);
    };
    StateTimes began{};
    Nanoseconds time = start != 0 ? start : end;
    for (std::size_t state = deploying; state-- > 0;) {
        if (duration(state) >= 0 && duration(state) < time) {
            began[state] = time -= duration(state);
        }
    }
    time = start;
    for (std::size_t state = deploying; state < canceling && start != 0; ++state) {
        if (duration(state) >= 0 && time <= end) {
            began[state] = std::exchange(time, time + duration(state));
        }
    }
    began[canceling] = was_canceled && time > start && time < end ? time : 0;
    return began;
}

std::string assigned(std::string_view text) {
    return std::string(text == "(unassigned)" ? "" : text);
}

} // namespace

Nanoseconds time_of(const json::Token& token) {
    return std::max<Nanoseconds>(logs::parse_time(token.text, 6).value_or(0), 0);
}

Attempt::Attempt(const json::Object& details)
    : status(details["status"].text), start(std::max(time_of(details["start-time"]), time_of(details["start_time"]))),
      end(time_of(details["end-time"])) {
    const std::string place = assigned(details[details["endpoint"].present() ? "endpoint" : "host"].text);
    const std::size_t colon = place.rfind(':');
    const bool has_port = colon != std::string::npos && (details["endpoint"].present() || colon == place.find(':'));
    host = has_port ? place.substr(0, colon) : place;
    task_manager = details["taskmanager-id"].present() ? assigned(details["taskmanager-id"].text) : place;
    began = reckon_states(details.object("status-duration"), start, end, status == "CANCELED");
    const json::Object values = details.object("metrics");
    std::transform(metric_names.begin(), metric_names.end(), metrics.begin(), [&](std::string_view name) {
        const auto value = parse_decimal(values[name].text, 0);
        return value && *value >= 0 ? value : std::nullopt;
    });
}

void Attempt::adopt(const StateTimes& times, Nanoseconds ended) {
    if (times[deploying] == start && ended == end) {
        began = times;
    }
}

std::pair<double, double> Attempt::load() const {
    const auto [busy, idle, pressed] = std::tuple(metrics[4], metrics[5], metrics[6]);
    if (!busy) {
        return {};
    }
    return {static_cast<double>(*busy),
            static_cast<double>(idle.value_or(0)) + static_cast<double>(pressed.value_or(0))};
}

void Attempt::write(logs::LogBuilder& log, logs::TrackId track, const std::string& vertex) const {
    const Nanoseconds first = start != 0 ? start : end;
    const Nanoseconds last = std::max(end != 0 ? end : log.last(), first);
    const logs::Item slice = log.begin_apart(track, log.catalog.region(vertex, "Flink task"), first);
    for (std::size_t state = 0; state < states.size(); ++state) {
        if (began[state] == 0) {
            continue;
        }
        const bool waits = state < deploying || start == 0;
        const auto* next = std::find_if(&began[state] + 1, began.end(), [](Nanoseconds time) { return time != 0; });
        const Nanoseconds until = std::min(next == began.end() ? last : *next, waits ? first : last);
        const Nanoseconds from = std::min(waits ? began[state] : std::max(began[state], first), until);
        if (from < until) {
            log.slice(
                track,
                log.catalog.region(fmt::format("{}: {}", vertex, states[state]), waits ? "Flink wait" : "Flink state"),
                from, until);
        }
    }
    std::vector<Ref<MetricMember>> members;
    for (std::size_t at = 0; at < metrics.size() && start != 0; ++at) {
        if (const std::string_view name = metric_names[at]; metrics[at]) {
            const bool is_time = name.ends_with("time");
            members.push_back(log.catalog.member(name, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_INT64,
                                                 is_time ? "s" : (name.ends_with("bytes") ? "B" : "#"),
                                                 is_time ? -3 : 0));
            log.value(Value::of(*metrics[at]));
        }
    }
    if (!members.empty()) {
        log.sample(track, last, log.catalog.metric(members), slice.family);
    }
    log.attribute("Status", status);
    if (!failure.empty()) {
        log.attribute("Failure", failure);
    }
    log.end_apart(slice, last);
}

} // namespace froom::sources::flink
