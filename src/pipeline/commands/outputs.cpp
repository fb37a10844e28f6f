#include "pipeline/commands/outputs.hpp"

#include "model/error.hpp"
#include "sinks/export/export.hpp"
#include "sinks/report/report.hpp"
#include "sinks/skeleton/skeleton.hpp"

#include <re2/re2.h>

#include <filesystem>

namespace froom::pipeline {
namespace {

/// The name gives an export's format. A stream, such as /dev/stdout, has no ending, and gets CSV.
Output with_format(parallel::World& world, Output output) {
    if (!std::filesystem::path(output.path).has_extension() && world.any(world.is_root() && is_stream(output.path))) {
        output.path += ".csv";
    }
    return output;
}

OutputAccount write_output(Context context, const Job& job, const Output& output, Trace trace,
                           const std::string& path) {
    OutputAccount account{.output = output, .regions = trace.definitions.regions.size()};
    switch (output.kind) {
    case Output::Kind::archive:
        account.written =
            write_archive(context, std::move(trace), path, {.link_events = job.link_events, .measure = has_steps(job)});
        break;
    case Output::Kind::data:
        account.description = sinks::is_skeleton(output)
                                  ? sinks::write_skeleton(context, trace, output.shorten, path)
                                  : sinks::write_export(context, trace, with_format(context.world, output), path);
        break;
    case Output::Kind::report:
        account.description =
            sinks::write_report(context, trace, output.title, path, sinks::report_format(output.path));
        break;
    }
    return account;
}

} // namespace

void check_outputs(parallel::World& world, const Job& job) {
    static const RE2 other_format(R"((?i)\.(png|jpe?g|gif|svgz|pdf|e?ps|csv|json|h5|hdf5|otf2|gz|zip|md|docx|xlsx)$)",
                                  RE2::Latin1);
    for (const Output& output : job.outputs) {
        if (!sinks::is_skeleton(output) && output.kind == Output::Kind::data) {
            sinks::check_export(with_format(world, output));
        } else if (output.kind == Output::Kind::report && RE2::PartialMatch(output.path, other_format)) {
            fail<UsageError>("a report is an HTML page or an SVG picture, but {} names another format; call it "
                             "FILE.html or FILE.svg.",
                             output.path);
        }
    }
}

std::vector<OutputAccount> write_outputs(Session& session, const Job& job, Trace trace,
                                         const Destinations& destinations, operators::AnonymizeState& anonymizing) {
    std::vector<OutputAccount> accounts;
    Findings of_all;
    for (const Output& output : job.outputs) {
        Trace own = &output == &job.outputs.back() ? std::exchange(trace, {}) : trace;
        session.phase(job.outputs.size() == 1 ? "write" : "write " + output.path, own_bytes(own));
        Findings findings;
        if (!output.steps.empty()) {
            operators::apply({session.world, findings}, output.steps, own, anonymizing);
        }
        accounts.push_back(
            write_output({session.world, findings}, job, output, std::move(own), destinations.work_path(output.path)));
        of_all.overlay(findings);
    }
    session.findings.merge(of_all);
    return accounts;
}

Preview preview_outputs(Session& session, const Job& job, const Trace& trace, operators::AnonymizeState& anonymizing) {
    Findings of_all;
    Preview preview{trace.labels, std::vector<std::uint64_t>(trace.labels.size()),
                    foresee_archive({session.world, of_all}, trace, has_steps(job))};
    for (const Location& location : trace.definitions.locations) {
        ++preview.locations_by_input.at(index_of(location.input));
    }
    for (const Output& output : job.outputs) {
        if (output.steps.empty()) {
            preview.outputs.push_back(preview.common);
            continue;
        }
        Trace own = trace;
        Findings findings;
        operators::apply({session.world, findings}, output.steps, own, anonymizing);
        preview.outputs.push_back(foresee_archive({session.world, findings}, own, true));
        of_all.overlay(findings);
    }
    session.findings.merge(of_all);
    preview.kept_texts = anonymizing.kept_texts.value_or(std::set<std::string>());
    return preview;
}

} // namespace froom::pipeline
