#include "sinks/diagnosis/diagnosis_output.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sinks/diagnosis/phrases.hpp"
#include "sinks/diagnosis/resources_output.hpp"

#include <fmt/core.h>

#include <numeric>

namespace froom::sinks {
namespace {

class DiagnosisScreen {
public:
    explicit DiagnosisScreen(const analysis::Diagnosis& diagnosis) : diagnosis_(diagnosis), digest_(diagnosis) {
        for (std::size_t run = 0; run < diagnosis.runs.size(); ++run) {
            if (!diagnosis.runs[run].span.empty()) {
                runs_.push_back(run);
            }
        }
        std::stable_sort(runs_.begin(), runs_.end(), [&](std::size_t a, std::size_t b) {
            return diagnosis.runs[a].span.first < diagnosis.runs[b].span.first;
        });
    }

    std::string text() && {
        paragraph("", verdict_of(diagnosis_));
        efficiency();
        waiting();
        critical_path();
        runs();
        text_ += resources_text(diagnosis_);
        if (!diagnosis_.caveats.empty()) {
            line("\nBear in mind");
            for (const std::string& caveat : diagnosis_.caveats) {
                paragraph("  ", caveat);
            }
        }
        return std::move(text_);
    }

private:
    static constexpr std::size_t most_rows = 4;
    static constexpr std::size_t most_runs = 6;

    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        text_ += fmt::format(format, std::forward<Arguments>(arguments)...);
        text_.erase(text_.find_last_not_of(' ') + 1).push_back('\n');
    }

    /// Breaks only between sentences, so that a phrase can be searched for.
    void paragraph(std::string_view indent, std::string_view words) {
        while (!words.empty()) {
            const std::size_t stop = words.size() <= 110 ? words.npos : words.find(". ", 30);
            const std::size_t end = stop == words.npos ? words.size() : stop + 1;
            line("{}{}", indent, words.substr(0, end));
            words.remove_prefix(std::min(end + 1, words.size()));
        }
    }

    [[nodiscard]] std::string duration(double ticks) const { return format_duration(diagnosis_.seconds(ticks)); }
    [[nodiscard]] std::string duration(Ticks ticks) const { return duration(static_cast<double>(ticks)); }

    /// The first few, as long as they matter.
    template <class Row, class Print>
    void top(const std::vector<Row>& rows, double whole, Print print) {
        for (std::size_t at = 0; at < std::min(rows.size(), most_rows) && (at == 0 || rows[at].time >= 0.01 * whole);
             ++at) {
            line("  {:>9} {:>5}  {}", duration(rows[at].time), percent_of(rows[at].time, whole), print(rows[at]));
        }
    }

    /// The longest few, by their start.
    [[nodiscard]] std::vector<std::size_t> shown_runs() const {
        std::vector<std::size_t> shown = runs_;
        std::stable_sort(shown.begin(), shown.end(), [&](std::size_t a, std::size_t b) {
            return diagnosis_.runs[a].span.length() > diagnosis_.runs[b].span.length();
        });
        shown.resize(std::min(shown.size(), most_runs));
        std::stable_sort(shown.begin(), shown.end(), [&](std::size_t a, std::size_t b) {
            return diagnosis_.runs[a].span.first < diagnosis_.runs[b].span.first;
        });
        return shown;
    }

    void factors(std::string_view name, const std::string& length, const analysis::Factors& factors,
                 std::optional<double> serialization = {}, std::optional<double> transfer = {}) {
        const auto cell = [](std::optional<double> value) { return value ? percent_of(*value, 1) : ""; };
        line("  {:<34} {:>9} {:>9} {:>13} {:>14} {:>14} {:>9}", name, length, cell(factors.parallel),
             cell(factors.load_balance), cell(factors.communication), cell(serialization), cell(transfer));
    }

    void efficiency() {
        bool has_heading = false;
        for (const std::size_t index : shown_runs()) {
            const analysis::RunDiagnosis& run = diagnosis_.runs[index];
            if (!run.whole || run.threads < 2) {
                continue;
            }
            if (!std::exchange(has_heading, true)) {
                line("\n{:<36} {:>9} {:>9} {:>13} {:>14} {:>14} {:>9}", "Efficiency", "length", "parallel",
                     "load balance", "communication", "serialisation", "transfer");
            }
            const JobRun& named = diagnosis_.layout.runs[index];
            const std::string size =
                named.ranks == run.threads ? counted(named.ranks, "rank") : counted(run.threads, "thread");
            factors(brief_name(named.name) + ", " + size, duration(run.whole->length), run.whole->overall,
                    run.whole->serialization, run.whole->transfer);
            const analysis::Efficiency& inner = run.main ? *run.main : *run.whole;
            if (run.main) {
                factors("  MPI_Init to MPI_Finalize", duration(inner.length), inner.overall, inner.serialization,
                        inner.transfer);
            }
            if (inner.mpi && inner.openmp) {
                factors("    due to MPI", "", *inner.mpi);
                factors("    due to OpenMP", "", *inner.openmp);
            }
        }
    }

    void waiting() {
        if (digest_.waiting == 0) {
            return;
        }
        line("\nWaiting: {}, summed over the locations", duration(digest_.waiting));
        top(digest_.kinds, digest_.waiting, [&](const analysis::KindTotal& total) {
            return fmt::format("{}, mostly in {}", phrase_for(total.kind),
                               brief_name(diagnosis_.name_of(total.region)));
        });
        if (!digest_.causes.empty()) {
            line("caused by");
            top(digest_.causes, digest_.waiting,
                [&](const analysis::RegionShare& cause) { return region_and_place(diagnosis_, cause); });
        }
    }

    void critical_path() {
        if (digest_.path.empty()) {
            return;
        }
        line("\nCritical path: {}. Removing a region gains at most its time here", duration(digest_.path_length));
        top(digest_.path, digest_.path_length, [&](const analysis::RegionShare& share) {
            const bool is_uneven = share.imbalance >= 0.1 * share.time &&
                                   diagnosis_.layout[share.locations[0].site.location].role != LocationRole::stream &&
                                   diagnosis_.kinds[share.region].activity == Activity::work;
            return region_and_place(diagnosis_, share) +
                   (is_uneven ? fmt::format("; spreading it evenly, {}", duration(share.imbalance)) : "");
        });
    }

    void runs() {
        if (runs_.size() < 2) {
            return;
        }
        const Span job = diagnosis_.span();
        const std::vector<analysis::Digest::Gap>& gaps = digest_.gaps;
        const Ticks idle = std::accumulate(gaps.begin(), gaps.end(), Ticks{0},
                                           [](Ticks sum, const auto& gap) { return sum + gap.span.length(); });
        line("\n{}: {}{}", counted(runs_.size(), "run"), duration(job.length()),
             idle == 0 ? ""
                       : fmt::format(", of which {} ({}) lie between runs", duration(idle),
                                     percent_of(static_cast<double>(idle), static_cast<double>(job.length()))));
        line("  {:<34} {:>9} {:>9} {:>13} {:>14}", "", "length", "start", "gap before", "critical path");
        for (const std::size_t index : shown_runs()) {
            const Span span = diagnosis_.runs[index].span;
            const auto gap = std::find_if(gaps.begin(), gaps.end(), [&](auto& one) { return one.before == index; });
            line("  {:<34} {:>9} {:>9} {:>13} {:>14}", brief_name(diagnosis_.layout.runs[index].name),
                 duration(span.length()), duration(span.first - job.first),
                 gap == gaps.end() ? "" : duration(gap->span.length()),
                 percent_of(digest_.path_by_run[index], digest_.path_length));
        }
        if (runs_.size() > most_runs) {
            line("  and {} shorter ones, which --json lists", grouped(runs_.size() - most_runs));
        }
    }

    const analysis::Diagnosis& diagnosis_;
    const analysis::Digest digest_;
    std::vector<std::size_t> runs_;
    std::string text_;
};

} // namespace

std::string diagnosis_text(const analysis::Diagnosis& diagnosis) {
    return DiagnosisScreen(diagnosis).text();
}

} // namespace froom::sinks
