#include "sinks/diagnosis/resources_output.hpp"

#include "analysis/diagnosis/stragglers.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sinks/diagnosis/phrases.hpp"

#include <fmt/core.h>

namespace froom::sinks {
namespace resources {
namespace {

using analysis::Diagnosis;
using analysis::GpuTime;
using analysis::StepTime;

constexpr std::size_t most_rows = 4;

double seconds(const Diagnosis& diagnosis, Ticks time) {
    return diagnosis.seconds(static_cast<double>(time));
}

std::string share(Ticks part, Ticks whole) {
    return percent_of(static_cast<double>(part), static_cast<double>(whole));
}

std::string more_rows(std::size_t rows) {
    return rows > most_rows ? fmt::format("  and {} more, which --json lists\n", grouped(rows - most_rows)) : "";
}

/// The devices that ran anything, added up. Beside those that compute, one that only copies, as rocprof's COPY, is no
/// GPU.
struct GpuTotals {
    explicit GpuTotals(const Diagnosis& diagnosis) {
        std::map<Ref<Region>, Ticks> by_region;
        const std::vector<GpuTime>& gpus = diagnosis.resources.gpus;
        const auto computes = [](const GpuTime& gpu) { return gpu.busy != gpu.communicating; };
        const bool any_computes = std::any_of(gpus.begin(), gpus.end(), computes);
        for (std::size_t device = 0; device < gpus.size(); ++device) {
            if (const GpuTime& gpu = gpus[device]; any_computes ? computes(gpu) : gpu.busy != 0) {
                used.push_back(device);
                run_time += diagnosis.runs[diagnosis.layout.devices[device].run].span.length();
                sum.span.last += gpu.span.length();
                sum.busy += gpu.busy;
                sum.communicating += gpu.communicating;
                for (const auto& [region, time] : gpu.host) {
                    by_region[region] += time;
                }
            }
        }
        sum.host.assign(by_region.begin(), by_region.end());
        std::stable_sort(sum.host.begin(), sum.host.end(),
                         [](const auto& a, const auto& b) { return a.second > b.second; });
    }

    std::vector<std::size_t> used;
    /// The length of its run, for each of them.
    Ticks run_time = 0;
    GpuTime sum{.span = {0, 0}};
};

std::string host_phrase(const Diagnosis& diagnosis, Ref<Region> region) {
    return region.defined() ? "in " + brief_name(diagnosis.name_of(region)) : "outside all recorded calls";
}

std::string gpu_text(const Diagnosis& diagnosis) {
    GpuTotals totals(diagnosis);
    if (totals.used.empty()) {
        return "";
    }
    std::string text = fmt::format("\n{:<36} {:>9} {:>9} {:>19} {:>9}\n", "GPUs, from first to last work", "length",
                                   "computing", "only communicating", "idle");
    const auto row = [&](const std::string& name, const GpuTime& gpu) {
        const Ticks length = gpu.span.length();
        text += fmt::format("  {:<34} {:>9} {:>9} {:>19} {:>9}\n", name, format_duration(seconds(diagnosis, length)),
                            share(gpu.busy - gpu.communicating, length), share(gpu.communicating, length),
                            share(gpu.idle(), length));
    };
    const std::vector<GpuTime>& gpus = diagnosis.resources.gpus;
    const auto lost = [&](std::size_t device) { return gpus[device].idle() + gpus[device].communicating; };
    if (totals.used.size() > most_rows) {
        row(fmt::format("all {}, added up", grouped(totals.used.size())), totals.sum);
        std::stable_sort(totals.used.begin(), totals.used.end(), [&](auto a, auto b) { return lost(a) > lost(b); });
    }
    for (std::size_t at = 0; at < std::min(totals.used.size(), most_rows); ++at) {
        const Device& device = diagnosis.layout.devices[totals.used[at]];
        row((device.rank == undefined32 ? "" : fmt::format("rank {}, ", device.rank)) + brief_name(device.name) +
                of_run(diagnosis, device.run),
            gpus[totals.used[at]]);
    }
    text += more_rows(totals.used.size());
    const auto& host = totals.sum.host;
    for (std::size_t at = 0; at < std::min(host.size(), most_rows) && host[at].second >= totals.sum.idle() / 100;
         ++at) {
        text += fmt::format("{}  {:>9} {:>5}  {}\n", at == 0 ? "while a GPU is idle, its host is\n" : "",
                            format_duration(seconds(diagnosis, host[at].second)),
                            share(host[at].second, totals.sum.idle()), host_phrase(diagnosis, host[at].first));
    }
    return text;
}

std::map<std::uint32_t, std::vector<StepTime>> steps_by_run(const Diagnosis& diagnosis) {
    std::map<std::uint32_t, std::vector<StepTime>> runs;
    for (const StepTime& step : diagnosis.resources.steps) {
        runs[step.run].push_back(step);
    }
    return runs;
}

std::string step_text(const Diagnosis& diagnosis) {
    std::string text;
    auto runs = steps_by_run(diagnosis);
    std::size_t rows = 0;
    for (auto& [run, steps] : runs) {
        if (++rows > most_rows) {
            break;
        }
        std::stable_sort(steps.begin(), steps.end(),
                         [](const StepTime& a, const StepTime& b) { return a.time < b.time; });
        const auto duration = [&](Ticks time) { return format_duration(seconds(diagnosis, time)); };
        text += fmt::format("\n{}{}: {}", counted(steps.size(), "step"), of_run(diagnosis, run),
                            duration((steps[(steps.size() - 1) / 2].time + steps[steps.size() / 2].time) / 2));
        text += steps.size() == 1
                    ? "\n"
                    : fmt::format(" in the median, from {} to {} ({})\n", duration(steps.front().time),
                                  duration(steps.back().time), brief_name(diagnosis.name_of(steps.back().region)));
        if (const auto straggler = analysis::straggler_of(diagnosis, run)) {
            text += fmt::format("  The straggler is rank {}. It causes {} of the waiting, and falls behind {}.\n",
                                straggler->rank, percent_of(straggler->share, 1),
                                host_phrase(diagnosis, straggler->region));
        }
    }
    return text + more_rows(runs.size());
}

std::string with_prefix(double value, std::string_view unit) {
    constexpr std::array prefixes{"m", "", "k", "M", "G"};
    std::size_t at = 0;
    for (value *= 1000; std::abs(value) >= 999.5 && at + 1 < prefixes.size(); value /= 1000) {
        ++at;
    }
    return fmt::format("{:.{}f} {}{}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0, prefixes.at(at), unit);
}

std::string energy_text(const Diagnosis& diagnosis) {
    std::vector<analysis::RunEnergy> rows = diagnosis.resources.energy;
    if (rows.empty()) {
        return "";
    }
    std::string text = fmt::format("\n{:<36} {:>9} {:>11}\n", "Energy", "used", "mean power");
    std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.joules > b.joules; });
    for (std::size_t at = 0; at < std::min(rows.size(), most_rows); ++at) {
        const analysis::RunEnergy& row = rows[at];
        text += fmt::format(
            "  {:<34} {:>9} {:>11}  by {}{}{}{}\n", brief_name(diagnosis.layout.runs[row.run].name),
            with_prefix(row.joules, "J"), with_prefix(row.watts, "W"), brief_name(row.metric),
            row.sensors == 1 ? "" : " on " + counted(row.sensors, "sensor"),
            row.coverage < 0.99 ? fmt::format(", during only {} of the run", percent_of(row.coverage, 1)) : "",
            row.on_its_hosts ? "" : ", matched by time and not by host");
    }
    return text + more_rows(rows.size());
}

Json region_json(const Diagnosis& diagnosis, Ref<Region> region) {
    return region.defined() ? Json(diagnosis.name_of(region)) : Json();
}

} // namespace
} // namespace resources

std::string gpu_sentence(const analysis::Diagnosis& diagnosis) {
    const resources::GpuTotals totals(diagnosis);
    const analysis::GpuTime& sum = totals.sum;
    const Ticks length = sum.span.length();
    const bool is_one = totals.used.size() == 1;
    if (length == 0 || std::max(sum.idle(), sum.communicating) < std::max(length / 5, totals.run_time / 10)) {
        return "";
    }
    if (sum.communicating > sum.idle()) {
        return fmt::format(" For {} of the time, the {} nothing but communicate.",
                           resources::share(sum.communicating, length), is_one ? "GPU does" : "GPUs do");
    }
    const bool has_main_cause = !sum.host.empty() && sum.host.front().second > sum.idle() / 2;
    return fmt::format(
        " The {} idle for {} of the time{}.", is_one ? "GPU is" : "GPUs are", resources::share(sum.idle(), length),
        has_main_cause ? ", mostly while the host is " + resources::host_phrase(diagnosis, sum.host.front().first)
                       : "");
}

std::string resources_text(const analysis::Diagnosis& diagnosis) {
    return resources::gpu_text(diagnosis) + resources::step_text(diagnosis) + resources::energy_text(diagnosis);
}

Json gpus_json(const analysis::Diagnosis& diagnosis) {
    const auto seconds = [&](Ticks time) { return resources::seconds(diagnosis, time); };
    Json list = Json::array();
    for (const analysis::GpuTime& gpu : diagnosis.resources.gpus) {
        const Device& device = diagnosis.layout.devices[list.size()];
        Json host = Json::array();
        for (const auto& [region, time] : gpu.host) {
            host.push_back({{"region", resources::region_json(diagnosis, region)}, {"seconds", seconds(time)}});
        }
        list.push_back({{"name", device.name},
                        {"run", device.run},
                        {"rank", device.rank == undefined32 ? Json() : Json(device.rank)},
                        {"seconds", seconds(gpu.span.length())},
                        {"busy_seconds", seconds(gpu.busy)},
                        {"only_communicating_seconds", seconds(gpu.communicating)},
                        {"idle_seconds", seconds(gpu.idle())},
                        {"host_while_idle", host}});
    }
    return list;
}

Json steps_json(const analysis::Diagnosis& diagnosis) {
    Json list = Json::array();
    for (const auto& [run, steps] : resources::steps_by_run(diagnosis)) {
        Json times = Json::array();
        for (const analysis::StepTime& step : steps) {
            times.push_back(
                {{"name", diagnosis.name_of(step.region)}, {"seconds", resources::seconds(diagnosis, step.time)}});
        }
        Json slow;
        if (const auto straggler = analysis::straggler_of(diagnosis, run)) {
            slow = {{"rank", straggler->rank},
                    {"share", straggler->share},
                    {"region", resources::region_json(diagnosis, straggler->region)}};
        }
        list.push_back({{"run", run}, {"times", times}, {"straggler", slow}});
    }
    return list;
}

Json energy_json(const analysis::Diagnosis& diagnosis) {
    Json list = Json::array();
    for (const analysis::RunEnergy& row : diagnosis.resources.energy) {
        list.push_back({{"run", row.run},
                        {"metric", row.metric},
                        {"sensors", row.sensors},
                        {"joules", row.joules},
                        {"mean_watts", row.watts},
                        {"coverage", row.coverage},
                        {"on_its_hosts", row.on_its_hosts}});
    }
    return list;
}

} // namespace froom::sinks
