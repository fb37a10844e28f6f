// Prometheus answers a query with {"status", "data": {"result": [SERIES...]}}, and clients often save only the list. A
// series has labels in "metric", and "values" that are pairs of Unix seconds and a number in quotes.

#include "io/scratch.hpp"
#include "sources/json/json_stream.hpp"
#include "sources/log/log_builder.hpp"
#include "sources/metrics/cells.hpp"
#include "sources/metrics/readers.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace froom::sources::metrics {
namespace {

using PrometheusLabels = std::map<std::string, std::string>;

/// By Prometheus' rules for names, and those of NVIDIA's DCGM exporter.
Quantity prometheus_quantity(const std::string& name) {
    static const RE2 counter(R"((_total|_sum|_bucket|TOTAL_ENERGY_CONSUMPTION)$)");
    static const RE2 unit_word(R"(_([a-z]+|[A-Z]+)(?:_total|_sum)?$)");
    static const std::map<std::string, const char*> units{{"seconds", "s"},
                                                          {"milliseconds", "ms"},
                                                          {"bytes", "B"},
                                                          {"bits", "bit"},
                                                          {"watts", "W"},
                                                          {"watt", "W"},
                                                          {"joules", "J"},
                                                          {"celsius", "°C"},
                                                          {"hertz", "Hz"},
                                                          {"mhz", "MHz"},
                                                          {"volts", "V"},
                                                          {"amperes", "A"},
                                                          {"percent", "%"},
                                                          {"percentage", "%"},
                                                          {"rpm", "rpm"},
                                                          {"UTIL", "%"},
                                                          {"TEMP", "°C"},
                                                          {"CLOCK", "MHz"},
                                                          {"DCGM_FI_DEV_POWER_USAGE", "W"},
                                                          {"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", "mJ"},
                                                          {"DCGM_FI_DEV_FB_USED", "MiB"},
                                                          {"DCGM_FI_DEV_FB_FREE", "MiB"}};
    std::string word = name;
    if (!units.contains(word)) {
        RE2::PartialMatch(name, unit_word, &word);
    }
    const OTF2_MetricMode mode =
        RE2::PartialMatch(name, counter) ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT;
    return {name, units.contains(word) ? units.at(word) : "", mode};
}

/// Exporters for Slurm and for processes label series with users and commands.
bool is_private_label(const std::string& name) {
    static const RE2 words(R"((?i)user|owner|login|account|project|mail|script|command|cmd|environ|token|secret|passw|)"
                           R"(groupname|proc(ess)?_?name|(^|_)(uid|gid|comm|exe|args?|env|cwd|workdir|process)($|_))");
    return RE2::PartialMatch(name, words);
}

/// Takes the label that names the host out of the others.
std::string take_host_label(PrometheusLabels& labels) {
    static const RE2 address(R"((?:\w+://)?(?:[^@/]*@)?(\[[^\]]*\]|[^:/]*)(?::\d+)?(?:/.*)?)");
    for (const char* name : {"hostname", "Hostname", "host", "nodename", "node", "instance"}) {
        std::string host;
        // The node exporter's "node" is the number of a NUMA node.
        if (const auto found = labels.find(name); found != labels.end() && !parse_number(found->second) &&
                                                  RE2::FullMatch(found->second, address, &host) && !host.empty()) {
            labels.erase(found);
            return host;
        }
    }
    return "";
}

/// The labels may follow the values, so those of a series wait in scratch space until it is whole.
class PrometheusReader {
public:
    PrometheusReader(const Request& request, const std::string& host, Pass& pass)
        : request_(request), host_(host), pass_(pass), stream_(request.path, pass), recorder_(request) {}

    Recording read() && {
        const bool whole = salvaging(request_, pass_.findings, [&] {
            // A script may append the answers to several queries.
            while (!stream_.at_end()) {
                read_value(0);
            }
        });
        record_series();
        if (channels_.empty() && whole) {
            fail("{} is an answer of Prometheus without any values.\n  Check the query and its time range.",
                 request_.path);
        }
        const auto count = [&](Severity severity, std::string_view text, std::uint64_t amount) {
            pass_.findings.count(severity, request_.label, text, amount);
        };
        count(Severity::notice, "values that are NaN, left as gaps", gaps_);
        count(Severity::notice, "labels that name users or commands, left out", private_labels_);
        count(Severity::warning, "entries that are no pairs of a time and a number, skipped", skipped_);
        count(Severity::warning, "series of native histograms, skipped", histograms_);
        Recording recording = std::move(recorder_).finish("Prometheus", pass_);
        count(Severity::notice, "values that repeat a time of their series", recording.repeats);
        return recording;
    }

private:
    struct Point {
        /// Negative if the pair is unreadable.
        Nanoseconds time = -1;
        double value = 0;
    };

    static Point read_point(json::Cursor& cursor) {
        if (!cursor.take('[')) {
            cursor.value();
            return {};
        }
        std::array<json::Token, 3> pair;
        for (std::size_t count = 0; !cursor.take(']'); cursor.end_element(']')) {
            cursor.read(pair.at(std::min<std::size_t>(count++, 2)));
        }
        const auto value = whole_number<double>(pair[1].text.substr(pair[1].text.starts_with('+') ? 1 : 0));
        return value ? Point{logs::parse_time(pair[0].text, 9).value_or(-1), *value} : Point();
    }

    void keep(const Point& point) {
        if (point.time < 0) {
            ++skipped_;
        } else {
            points_.set(waiting_++, point);
        }
    }

    void read_value(unsigned depth) {
        constexpr unsigned deepest = 5;
        if (depth < deepest && stream_.peek() == '[') {
            stream_.elements([&] { read_value(depth + 1); });
        } else if (depth < deepest && stream_.peek() == '{') {
            stream_.members([&](const std::string& key) { read_member(key, depth); });
            record_series();
        } else {
            skipped_ += stream_.text() == "null" ? 0U : 1U;
        }
    }

    void read_member(const std::string& key, unsigned depth) {
        if (key == "data" || key == "result") {
            read_value(depth + 1);
        } else if (key == "metric") {
            stream_.members([&](const std::string& name) { labels_[printable(name)] = printable(stream_.text()); });
        } else if (key == "values") {
            stream_.records(read_point, [&](const Point& point) { keep(point); });
        } else if (key == "value") {
            keep(stream_.record(read_point));
        } else if (const std::string text = stream_.text(); key == "error") {
            fail("{} is Prometheus' answer to a query that failed: {}", request_.path, shown(text));
        } else if (key == "warnings" && text.size() > 4) {
            pass_.findings.note(Severity::warning, request_.label, "Prometheus warned of its answer: " + shown(text));
        } else {
            histograms_ += key.starts_with("histogram") ? 1U : 0U;
        }
    }

    /// Labels that divide a metric go into its name, and those of a device into the location's. Those that say who
    /// collected the series are used only where they tell it from another.
    Recorder::Channel channel_of(PrometheusLabels labels) {
        private_labels_ += std::erase_if(labels, [](const auto& label) { return is_private_label(label.first); });
        const auto name = labels.extract("__name__");
        Quantity quantity = name ? prometheus_quantity(name.mapped()) : Quantity{request_.label};
        Subject subject{take_host_label(labels)};
        subject.host = subject.host.empty() ? host_ : subject.host;
        std::string kinds;
        std::string collector;
        for (const auto& [key, value] : labels) {
            const bool divides =
                is_one_of(key, "mode state status type kind le quantile direction operation op method code");
            std::string& list =
                divides ? kinds : (is_one_of(key, "job instance monitor cluster") ? collector : subject.part);
            list.append(list.empty() ? "" : ", ").append(key).append(divides ? "=" : " ").append(value);
        }
        quantity.name += kinds.empty() ? "" : "{" + kinds + "}";
        return recorder_.new_channel(subject, quantity, collector);
    }

    /// The median of the first distances between the values.
    [[nodiscard]] Nanoseconds usual_step() const {
        constexpr std::uint64_t enough = 256;
        std::vector<Nanoseconds> steps;
        for (std::uint64_t at = 1; at < std::min(waiting_, enough); ++at) {
            steps.push_back(std::abs(points_.get(at).time - points_.get(at - 1).time));
        }
        std::sort(steps.begin(), steps.end());
        return steps.empty() ? 0 : steps[(steps.size() - 1) / 2];
    }

    void record_series() {
        const PrometheusLabels labels = std::exchange(labels_, {});
        if (waiting_ == 0) {
            return;
        }
        const auto [known, added] = channels_.try_emplace(labels);
        known->second = added ? channel_of(labels) : known->second;
        const Nanoseconds step = usual_step();
        Nanoseconds before = points_.get(0).time;
        for (std::uint64_t at = 0; at < waiting_; ++at) {
            const auto [time, value] = points_.get(at);
            // Prometheus leaves out the steps at which it has no value.
            if (time - std::exchange(before, time) > Wide{step} + step / 2) {
                recorder_.add_gap(known->second, static_cast<Ticks>(time - step));
            }
            if (std::isnan(value)) {
                recorder_.add_gap(known->second, static_cast<Ticks>(time));
                ++gaps_;
            } else {
                recorder_.add(known->second, static_cast<Ticks>(time), Value::of(value));
            }
        }
        waiting_ = 0;
    }

    const Request& request_;
    const std::string& host_;
    Pass& pass_;
    json::Stream stream_;
    Recorder recorder_;
    PrometheusLabels labels_;
    io::ScratchArray<Point> points_;
    std::uint64_t waiting_ = 0;
    std::map<PrometheusLabels, Recorder::Channel> channels_;
    std::uint64_t gaps_ = 0;
    std::uint64_t private_labels_ = 0;
    std::uint64_t skipped_ = 0;
    std::uint64_t histograms_ = 0;
};

} // namespace

bool is_prometheus_answer(std::string_view head) {
    static const RE2 series(R"re(^[\s\[]*\{\s*("metric"\s*:\s*\{|"values"\s*:\s*\[\s*\[\s*[\d.]+\s*,\s*"))re",
                            RE2::Latin1);
    static const RE2 answer(
        R"re(^[\s\[]*\{\s*("(status|isPartial|error)"\s*:\s*("([^"\\]|\\.)*"|\w+)\s*,\s*|"data"\s*:\s*\{\s*)*)re"
        R"re(("(resultType|errorType)"\s*:|"result"\s*:\s*\[\s*(\]\s*,\s*"resultType"|\{\s*("metric"|"values"\s*:\s*\[\s*\[))))re",
        RE2::Latin1);
    const std::string text(without_byte_order_mark(head));
    return RE2::PartialMatch(text, series) || RE2::PartialMatch(text, answer);
}

Recording read_prometheus(const Request& request, const std::string& host, Pass& pass) {
    return PrometheusReader(request, host, pass).read();
}

} // namespace froom::sources::metrics
