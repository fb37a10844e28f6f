#include "sinks/comparison/comparison.hpp"

#include "model/json.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sinks/diagnosis/phrases.hpp"

#include <fmt/core.h>

#include <cmath>

namespace froom::sinks {
namespace comparing {
namespace {

using analysis::Comparison;
using analysis::Efficiency;
using analysis::JobTotals;
using analysis::OldAndNew;
using analysis::RegionChange;
using analysis::RegionTimes;
using analysis::RunChange;

constexpr int json_version = 1;
constexpr std::array sides{"old", "new"};
constexpr std::size_t most_regions = 6;
constexpr std::size_t most_runs = 3;
/// A change of less than this share of the longer job is not shown.
constexpr double least_share = 0.005;

constexpr std::array factor_names{"parallel", "load_balance", "communication", "serialization", "transfer"};
using FactorList = std::array<std::optional<double>, factor_names.size()>;

FactorList factors_of(const std::optional<Efficiency>& of) {
    return of ? FactorList{of->overall.parallel, of->overall.load_balance, of->overall.communication, of->serialization,
                           of->transfer}
              : FactorList();
}

std::string in_words(std::string_view name) {
    std::string text(name);
    std::replace(text.begin(), text.end(), '_', ' ');
    return text;
}

std::string signed_duration(double seconds) {
    return (seconds > 0 ? "+" : seconds < 0 ? "-" : "") + format_duration(std::abs(seconds));
}

std::string percent(std::optional<double> share) {
    return share ? percent_of(*share, 1) : "-";
}

class Screen {
public:
    Screen(const Comparison& comparison, const OldAndNew<std::string>& names)
        : comparison_(comparison), old_(comparison.totals[0]), new_(comparison.totals[1]), names_(names),
          least_(least_share * std::max(old_.length, new_.length)) {}

    [[nodiscard]] std::string text() const {
        return headline() + cause() + waiting() + scaling() + regions() + waits() + runs() + caveats();
    }

private:
    [[nodiscard]] double growth() const { return new_.length - old_.length; }

    [[nodiscard]] std::string headline() const {
        const double speedup = comparison_.speedup();
        const std::string verdict = std::abs(growth()) < least_ ? "is as fast as"
                                    : speedup > 1               ? fmt::format("is {:.2f} times as fast as", speedup)
                                    : speedup > 0.5 ? fmt::format("takes {:.1f}% longer than", 100 * (1 / speedup - 1))
                                                    : fmt::format("takes {:.2f} times as long as", 1 / speedup);
        return fmt::format("{} {} {}: {} became {}.\n", names_[1], verdict, names_[0], format_duration(old_.length),
                           format_duration(new_.length));
    }

    /// The region that has moved the critical path furthest in the direction of the whole.
    [[nodiscard]] std::string cause() const {
        const double sign = growth() < 0 ? -1 : 1;
        const auto change = [&](const RegionChange& region, double RegionTimes::*member) {
            return sign * region.growth(member);
        };
        const auto& all = comparison_.regions;
        const auto region = std::find_if(all.begin(), all.end(), [&](const RegionChange& one) {
            return change(one, &RegionTimes::critical_path) >= least_;
        });
        if (std::abs(growth()) < least_ || region == all.end()) {
            return "";
        }
        const double on_path = change(*region, &RegionTimes::critical_path);
        std::string text =
            fmt::format("The largest {} is in {}, which has {} {} of the critical path", sign < 0 ? "gain" : "loss",
                        brief_name(region->name), format_duration(on_path), sign < 0 ? "less" : "more");
        const auto& [before, after] = region->times;
        if (!before || !after) {
            return text + (before ? ": it is gone.\n" : ": it is new.\n");
        }
        // What the mean does not explain is a matter of balance, if the busiest thread has moved so.
        const double of_mean = change(*region, &RegionTimes::mean);
        if (of_mean >= on_path / 2 || change(*region, &RegionTimes::most) - of_mean < on_path / 2) {
            return text + fmt::format(".\nThe mean thread spent {} in it, and now spends {}.\n",
                                      format_duration(before->mean), format_duration(after->mean));
        }
        return text +
               fmt::format(".\nIt is {} balanced: {} spent {:.2f} times the mean in it, and now {} spends {:.2f}.\n",
                           sign < 0 ? "better" : "worse", brief_name(before->busiest), imbalance(*before),
                           brief_name(after->busiest), imbalance(*after));
    }

    static double imbalance(const RegionTimes& times) { return times.mean > 0 ? times.most / times.mean : 1; }

    [[nodiscard]] std::string waiting() const {
        return old_.waiting + new_.waiting == 0 || old_.thread_time == 0 || new_.thread_time == 0
                   ? ""
                   : fmt::format("Waiting took {} of the threads' time, and now takes {}.\n",
                                 percent(old_.waiting / old_.thread_time), percent(new_.waiting / new_.thread_time));
    }

    [[nodiscard]] std::string scaling() const {
        return old_.threads == new_.threads || old_.thread_time == 0 || new_.thread_time == 0
                   ? ""
                   : fmt::format("It runs on {} in place of {}, and uses {:.2f} times the thread time.\n",
                                 counted(new_.threads, "thread"), grouped(old_.threads),
                                 new_.thread_time / old_.thread_time);
    }

    // The tables have the names last, where their length does no harm.

    [[nodiscard]] std::string regions() const {
        constexpr std::string_view row = "{:>11}{:>11}{:>12}{:>13}{:>11}  {}\n";
        std::string text;
        std::size_t rows = 0;
        for (const RegionChange& region : comparison_.regions) {
            const double on_path = region.growth(&RegionTimes::critical_path);
            const auto cell = [&](std::size_t side, double RegionTimes::*member) {
                return region.times.at(side) ? format_duration(*region.times.at(side).*member) : "-";
            };
            if (std::max(std::abs(on_path), std::abs(region.growth(&RegionTimes::mean))) >= least_ &&
                ++rows <= most_regions) {
                text += fmt::format(row, cell(0, &RegionTimes::critical_path), cell(1, &RegionTimes::critical_path),
                                    signed_duration(on_path), cell(0, &RegionTimes::mean), cell(1, &RegionTimes::mean),
                                    brief_name(region.name));
            }
        }
        return rows == 0 ? ""
                         : fmt::format("\n{:<34}{:>24}\n", "Regions on the critical path", "on the mean thread") +
                               fmt::format(row, "old", "new", "change", "old", "new", "region") + text +
                               more(rows, most_regions);
    }

    [[nodiscard]] std::string waits() const {
        std::string text;
        for (const auto& [kind, time] : comparison_.waits) {
            if (std::max(time[0], time[1]) >= least_) {
                text += fmt::format("{:>11}{:>11}{:>12}  {}\n", format_duration(time[0]), format_duration(time[1]),
                                    signed_duration(time[1] - time[0]), phrase_for(kind));
            }
        }
        return text.empty() ? "" : "\nWaiting of the mean thread\n" + text;
    }

    [[nodiscard]] std::string runs() const {
        constexpr std::string_view row = "{:>11}{:>11}  {}\n";
        const std::vector<RunChange>& all = comparison_.runs;
        std::string text;
        for (const RunChange& run : std::span(all).first(std::min(all.size(), most_runs))) {
            const std::string& name = run.name.at(run.efficiency[1] ? 1 : 0);
            text += fmt::format("\nEfficiency{}{}\n", all.size() > 1 ? " of " + brief_name(name) : "",
                                run.is_main ? " between MPI_Init and MPI_Finalize" : "");
            const auto length = [&](std::size_t side) {
                return run.efficiency.at(side) ? format_duration(run.length.at(side)) : "-";
            };
            text += fmt::format(row, length(0), length(1), "length");
            const FactorList before = factors_of(run.efficiency[0]);
            const FactorList after = factors_of(run.efficiency[1]);
            for (std::size_t at = 0; at < factor_names.size(); ++at) {
                if (before.at(at) || after.at(at)) {
                    text +=
                        fmt::format(row, percent(before.at(at)), percent(after.at(at)), in_words(factor_names.at(at)));
                }
            }
        }
        return text + more(all.size(), most_runs);
    }

    static std::string more(std::size_t rows, std::size_t most) {
        return rows > most ? fmt::format("  and {} more; --json has all\n", grouped(rows - most)) : "";
    }

    [[nodiscard]] std::string caveats() const {
        std::string text;
        for (std::size_t side = 0; side < 2; ++side) {
            for (const std::string& caveat : comparison_.totals.at(side).caveats) {
                text += fmt::format("{}{}: {}\n", text.empty() ? "\n" : "", names_.at(side), caveat);
            }
        }
        return text;
    }

    const Comparison& comparison_;
    const JobTotals& old_;
    const JobTotals& new_;
    const OldAndNew<std::string>& names_;
    double least_;
};

Json json_of(const std::optional<RegionTimes>& times) {
    return !times ? Json()
                  : Json{{"critical_path", times->critical_path},
                         {"mean", times->mean},
                         {"most", times->most},
                         {"busiest", times->busiest},
                         {"blame", times->blame}};
}

Json json_of(const RunChange& run, std::size_t side) {
    Json json;
    if (run.efficiency.at(side)) {
        json = {{"name", run.name.at(side)}, {"length", run.length.at(side)}};
        const FactorList factors = factors_of(run.efficiency.at(side));
        for (std::size_t at = 0; at < factors.size(); ++at) {
            json[factor_names.at(at)] = factors.at(at) ? Json(*factors.at(at)) : Json();
        }
    }
    return json;
}

} // namespace
} // namespace comparing

std::string comparison_text(const analysis::Comparison& comparison, const analysis::OldAndNew<std::string>& names) {
    return comparing::Screen(comparison, names).text();
}

std::string comparison_json(const analysis::Comparison& comparison, const analysis::OldAndNew<std::string>& names) {
    using comparing::json_of;
    Json json{
        {"format", "froom-mpi comparison"}, {"version", comparing::json_version}, {"speedup", comparison.speedup()}};
    for (std::size_t side = 0; side < 2; ++side) {
        const analysis::JobTotals& totals = comparison.totals.at(side);
        json[comparing::sides.at(side)] = {
            {"name", names.at(side)},    {"length", totals.length},           {"ranks", totals.ranks},
            {"threads", totals.threads}, {"thread_time", totals.thread_time}, {"waiting", totals.waiting},
            {"caveats", totals.caveats}};
    }
    for (const char* list : {"regions", "waits", "runs"}) {
        json[list] = Json::array();
    }
    for (const auto& [name, times] : comparison.regions) {
        json["regions"].push_back({{"name", name}, {"old", json_of(times[0])}, {"new", json_of(times[1])}});
    }
    for (const auto& [kind, time] : comparison.waits) {
        json["waits"].push_back({{"kind", name_of(kind)}, {"old", time[0]}, {"new", time[1]}});
    }
    for (const analysis::RunChange& run : comparison.runs) {
        json["runs"].push_back(
            {{"scope", run.is_main ? "main" : "run"}, {"old", json_of(run, 0)}, {"new", json_of(run, 1)}});
    }
    return json_document(json);
}

} // namespace froom::sinks
