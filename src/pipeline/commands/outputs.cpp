#include "pipeline/commands/outputs.hpp"

#include "model/error.hpp"
#include "sinks/export/export.hpp"
#include "sinks/report/report.hpp"

namespace froom::pipeline {
namespace {

std::string title_of(const Trace& trace) {
    const auto& labels = trace.labels;
    return labels.size() == 1   ? labels[0]
           : labels.size() == 2 ? fmt::format("{} and {}", labels[0], labels[1])
                                : fmt::format("{} and {} more inputs", labels.at(0), labels.size() - 1);
}

OutputAccount write_output(Context context, const Job& job, const Output& output, Trace trace,
                           const std::string& path) {
    OutputAccount account{output};
    switch (output.kind) {
    case Output::Kind::archive:
        account.written = write_archive(context, std::move(trace), path, job.link_events);
        break;
    case Output::Kind::data:
        account.description = sinks::write_export(context, trace, output, path);
        break;
    case Output::Kind::report:
        account.description = sinks::write_report(context, trace, title_of(trace), path);
        break;
    }
    return account;
}

} // namespace

void check_outputs(const Job& job) {
    const auto check_steps = [](const std::vector<Step>& steps) {
        std::for_each(steps.begin(), steps.end(), operators::check);
    };
    if (job.outputs.empty() && !job.dry_run) {
        fail<UsageError>("no output is given; name one with -o.");
    }
    check_steps(job.steps);
    for (const Input& input : job.inputs) {
        check_steps(input.steps);
    }
    for (const Output& output : job.outputs) {
        check_steps(output.steps);
        if (output.kind == Output::Kind::data) {
            sinks::check_export(output);
        }
    }
}

std::vector<OutputAccount> write_outputs(Session& session, const Job& job, Trace trace,
                                         const Destinations& destinations, operators::SideFiles& side_files) {
    std::vector<OutputAccount> accounts;
    Findings of_all;
    for (const Output& output : job.outputs) {
        Trace own = &output == &job.outputs.back() ? std::exchange(trace, {}) : trace;
        session.phase(job.outputs.size() == 1 ? "write" : "write " + output.path, own_bytes(own));
        Findings findings;
        if (!output.steps.empty()) {
            operators::apply({session.world, findings}, output.steps, own, side_files);
        }
        accounts.push_back(
            write_output({session.world, findings}, job, output, std::move(own), destinations.work_path(output.path)));
        of_all.overlay(findings);
    }
    session.findings.merge(of_all);
    return accounts;
}

} // namespace froom::pipeline
