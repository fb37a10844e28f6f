#include "froom/froom.hpp"

#include "pipeline/commands/run_job.hpp"
#include "sinks/diagnosis/diagnosis_output.hpp"

namespace froom {

Result analyze(const Ranks& ranks, const Job& job, bool json) {
    using namespace pipeline;
    const auto read = [&](Session& session, const Trace& trace) {
        session.phase("analyze", 2 * own_bytes(trace));
        const analysis::Diagnosis diagnosis = analysis::diagnose(session.context(), trace);
        return !session.world.is_root() ? ""
               : json                   ? sinks::diagnosis_json(diagnosis)
                                        : sinks::diagnosis_text(diagnosis);
    };
    return run_job(ranks, job, LocationIds::own_if_alone, read);
}

} // namespace froom
