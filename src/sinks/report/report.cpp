#include "sinks/report/report.hpp"

#include "io/file.hpp"
#include "model/text.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/page.hpp"
#include "sinks/report/panels.hpp"
#include "sinks/report/slide.hpp"

namespace froom::sinks {
namespace report {
namespace {

/// The other panels have bounds of their own. The timeline gets what they leave.
constexpr std::size_t most_page_bytes = 4'950'000;

std::string title_for(const Trace& trace, const JobLayout& job) {
    if (job.runs.size() <= 1) {
        return job.runs.empty() ? trace.labels.at(0) : job.runs[0].name;
    }
    return fmt::format("{} and {}", job.runs[0].name,
                       job.runs.size() == 2 ? job.runs[1].name : fmt::format("{} more runs", job.runs.size() - 1));
}

std::string page_html(Subject& subject, const analysis::Diagnosis& diagnosis, const MainLoops& loops) {
    JsonObject data;
    data("version", 2)("creator", json_text(fmt::format("{} {}", own_creator, FROOM_VERSION)));
    data("title", script_text(subject.title, 400))("caveats", json_list(subject.caveats(), json_text));
    data("cause", cause_json(subject, diagnosis))("comparison", rerun_json(diagnosis));
    data("iterations", iterations_json(subject, loops));
    data("axis", axis_json(subject))("inputs", inputs_json(subject));
    data("activities", activities_json(subject))("devices", devices_json(subject));
    data("phases", phases_json(subject))("rectangles", rectangles_json(subject));
    data("metrics", metrics_json(subject))("machine", machine_json(subject))("traffic", traffic_json(subject));
    data("hotspots", hotspots_json(subject));
    data("anomalies", anomalies_json(subject));
    // The panels above enter the regions that they name.
    data("regions", subject.legend.json());
    const std::string before = page_before_data();
    const std::string after = page_after_data();
    const std::size_t used = before.size() + after.size() + data.size();
    data("timeline", timeline_json(subject, most_page_bytes - std::min(used, most_page_bytes)));
    return fmt::format("{}{}{}", before, data.text(), after);
}

} // namespace
} // namespace report

ReportFormat report_format(std::string_view name) {
    return lower_case(name).ends_with(".svg") ? ReportFormat::slide : ReportFormat::page;
}

std::string write_report(Context context, const Trace& trace, const std::string& title, const std::string& path,
                         ReportFormat format) {
    analysis::Survey survey(context.world, trace);
    Findings findings;
    Findings of_reading;
    analysis::Diagnosis diagnosis;
    const bool is_page = format == ReportFormat::page;
    const report::Overview overview(findings, survey, [&](const std::vector<analysis::Observer*>& panels) {
        if (is_page) {
            diagnosis = analysis::diagnose({context.world, of_reading}, trace, analysis::Detail::regions, panels);
        } else {
            of_reading = survey.read(panels);
        }
    });
    findings.overlay(of_reading);
    const report::MainLoops loops = is_page ? report::find_main_loops(survey, overview.frame) : report::MainLoops();
    context.findings.merge(findings);
    if (!context.world.is_root()) {
        return {};
    }
    report::Subject subject(trace, overview, title.empty() ? report::title_for(trace, overview.frame.job) : title);
    const std::string text =
        format == ReportFormat::page ? report::page_html(subject, diagnosis, loops) : report::slide_svg(subject);
    io::write_file(path, text);
    return fmt::format("a report on {} of {}, {}", counted(trace.definitions.locations.size(), "location"),
                       counted(trace.labels.size(), "input"), format_bytes(text.size()));
}

} // namespace froom::sinks
