#include "froom/compare.hpp"

#include "model/error.hpp"
#include "pipeline/engine/job_trace.hpp"
#include "pipeline/placement/output_stream.hpp"
#include "sinks/comparison/comparison.hpp"
#include "unify/unification.hpp"

#include <atomic>

namespace froom {
namespace pipeline {
namespace {

using analysis::OldAndNew;

std::string name_of_compared(const Job& job) {
    const Input& input = job.inputs.front();
    return input.label.empty() ? input.path : input.label;
}

void check_compared(const Job& job) {
    check_job(job);
    if (job.inputs.empty()) {
        fail<UsageError>("compare needs inputs with calls, and not only metrics.");
    }
    for (const Step& step : job.steps) {
        if (const auto* anonymize = std::get_if<Anonymize>(&step);
            anonymize != nullptr && anonymize->map_file.empty()) {
            fail<UsageError>("the two jobs would get unrelated aliases; let them share one with --anonymize-map FILE.");
        }
    }
}

/// Unifies the regions of both as a merge would, on this rank alone.
OldAndNew<std::vector<std::uint32_t>> shared_region_ids(OldAndNew<Definitions> regions, Matching matching) {
    parallel::World alone;
    unify::Unification unification(true);
    Findings none;
    OldAndNew<std::vector<std::uint32_t>> ids;
    for (std::uint32_t side = 0; side < 2; ++side) {
        ids.at(side).resize(regions.at(side).regions.size());
        unification.add(InputIndex{side}, "", std::move(regions.at(side)), {}, none);
    }
    const unify::Unified unified = std::move(unification).finish(alone, matching == Matching::stable);
    for (std::uint32_t side = 0; side < 2; ++side) {
        for (std::size_t id = 0; id < ids.at(side).size(); ++id) {
            ids.at(side)[id] = static_cast<std::uint32_t>(unified.translations.at(side)[Kind::region](id));
        }
    }
    return ids;
}

} // namespace
} // namespace pipeline

Compared compare(const Ranks& ranks, const Job& old_job, const Job& new_job, bool json) {
    using namespace pipeline;
    std::atomic<double> speedup; // every thread stores the same
    const bool strict = old_job.strict || new_job.strict;
    Result result = Session::run(ranks, strict, old_job.quiet && new_job.quiet, [&](Session& session) {
        check_compared(old_job);
        check_compared(new_job);
        const OldAndNew<std::string> names{name_of_compared(old_job), name_of_compared(new_job)};
        const operators::AnonymizeState saving_maps{.saves_map = std::not_fn(is_stream)};
        OldAndNew<analysis::Diagnosis> diagnoses;
        OldAndNew<Definitions> regions;
        for (std::size_t side = 0; side < 2; ++side) {
            const Job& job = side == 0 ? old_job : new_job;
            session.phase("open");
            Trace trace =
                job_trace(session, job, locate_inputs(session, job), LocationIds::own_if_alone, saving_maps).trace;
            session.phase("analyze", 2 * own_bytes(trace));
            diagnoses.at(side) = analysis::diagnose(session.context(), trace);
            if (session.world.is_root() && diagnoses.at(side).span().length() == 0) {
                fail("{} has no calls that take time, so there is nothing to compare.", names.at(side));
            }
            regions.at(side).strings = std::move(trace.definitions.strings);
            regions.at(side).regions = std::move(trace.definitions.regions);
            session.publish();
        }
        Result said{"", session.world.broadcast(session.published().any(Severity::loss))};
        analysis::Comparison comparison;
        if (session.world.is_root()) {
            comparison =
                analysis::compare(diagnoses[0], diagnoses[1], shared_region_ids(std::move(regions), new_job.match));
            said.text = json ? sinks::comparison_json(comparison, names) : sinks::comparison_text(comparison, names);
        }
        speedup = session.world.broadcast(session.world.is_root() ? comparison.speedup() : 0.0);
        return said;
    });
    return {std::move(result), speedup};
}

} // namespace froom
