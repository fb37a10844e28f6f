#include "pipeline/engine/job_trace.hpp"

#include "model/caveats.hpp"
#include "model/error.hpp"
#include "operators/join_worlds.hpp"
#include "pipeline/engine/align.hpp"
#include "pipeline/engine/attach_metrics.hpp"
#include "pipeline/engine/labels.hpp"
#include "pipeline/engine/provenance.hpp"

namespace froom::pipeline {
namespace {

template <class Owners>
bool any_has_steps(const Owners& owners) {
    return std::any_of(owners.begin(), owners.end(), [](const auto& owner) { return !owner.steps.empty(); });
}

bool moves_inputs(const Job& job) {
    const Input& input = job.inputs.front();
    return job.align != Job().align || !job.origins.empty() || !job.shifts.empty() || !input.origin.empty() ||
           !input.shift.empty();
}

void remember_alignment(clock::Mode mode, Trace& trace) {
    const bool overlays = mode == clock::Mode::start || mode == clock::Mode::region;
    if (trace.labels.size() > 1 && (overlays || mode == clock::Mode::mtime)) {
        trace.anchor.set_property(overlays ? overlaid_property : by_file_times_property, "true");
    }
}

Trace aligned(Session& session, const Job& job, Opened opened, Intake& intake) {
    if (opened.trace.keeps_location_ids && !moves_inputs(job)) {
        intake = {.inputs = std::move(opened.inputs)};
        return std::move(opened.trace);
    }
    if (!has_steps(job)) { // a step may drop the location
        for (const Stream& stream : opened.trace.streams) {
            stream.events->check_early();
        }
    }
    session.phase("align");
    const Aligned placed = align_inputs(session.context(), job, opened);
    intake.alignment = placed.alignment.name();
    intake.inputs = std::move(opened.inputs);
    for (const unify::NearMatch& match : opened.matches) {
        ++(match.kind == Kind::region ? intake.region_matches : intake.host_matches);
    }
    remember_alignment(placed.alignment.mode, opened.trace);
    return on_axis(std::move(opened.trace), placed.axis);
}

} // namespace

void check_job(const Job& job) {
    if (job.inputs.empty() && job.metrics.empty()) {
        fail<UsageError>("no input is given.");
    }
    const auto check_steps = [](const auto& owner) {
        std::for_each(owner.steps.begin(), owner.steps.end(), operators::check);
    };
    check_steps(job);
    std::for_each(job.inputs.begin(), job.inputs.end(), check_steps);
    std::for_each(job.outputs.begin(), job.outputs.end(), check_steps);
    clock::Alignment::parse(job.align);
}

bool has_steps(const Job& job) {
    return !job.steps.empty() || any_has_steps(job.inputs) || any_has_steps(job.outputs);
}

JobTrace job_trace(Session& session, const Job& given, std::vector<Located> inputs, LocationIds ids,
                   operators::AnonymizeState anonymizing) {
    const Job job = with_chosen_labels(given, inputs);
    check_times(job, inputs, session.world.any(session.findings.any(Severity::loss)));
    const bool as_is = ids == LocationIds::own_if_alone && inputs.size() == 1 && !has_steps(job) &&
                       job.metrics.empty() && job.world == Worlds::apart;
    Trace trace;
    Intake intake{.alignment = "wall"};
    if (!job.inputs.empty()) {
        trace = aligned(session, job,
                        as_is ? open_as_is(session, job, inputs.front())
                              : open_inputs(session, job, std::move(inputs), anonymizing),
                        intake);
    }
    if (!job.metrics.empty()) {
        session.phase("metrics");
        attach_metrics(session.context(), job, trace);
    }
    intake.labels = trace.labels;
    intake.clock = trace.definitions.clock;
    intake.unified = trace.definitions.counts();
    intake.streams = trace.streams;
    session.publish();

    if (as_is) {
        adopt_provenance(session.world, trace);
    }
    if (!job.steps.empty()) {
        session.phase("steps", own_bytes(trace));
        operators::apply(session.context(), job.steps, trace, anonymizing);
    }
    if (job.world == Worlds::joined) {
        operators::join_worlds(session.context(), trace);
    }
    return {std::move(trace), std::move(intake), std::move(anonymizing)};
}

} // namespace froom::pipeline
