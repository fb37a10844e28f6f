#include "sinks/loops/loops.hpp"

#include "analysis/spans.hpp"
#include "model/error.hpp"
#include "pipeline/commands/run_job.hpp"

namespace froom {

Result find_loops(const Ranks& ranks, const Job& job, const LoopQuery& query) {
    using namespace pipeline;
    if (query.differences != 0 && query.find.empty()) {
        fail<UsageError>("--differences needs --find PATTERN.");
    }
    const auto read = [&](Session& session, const Trace& trace) {
        session.phase("loops", own_bytes(trace));
        analysis::Survey survey(session.world, trace);
        const analysis::loops::Loops loops(session.context(), survey, query.regions);
        session.findings.merge(loops.read_findings);
        sinks::loops::Listing listing{loops, trace.definitions, 0, loops.frequent_patterns(), query.find};
        if (!query.find.empty()) {
            listing.matches = loops.find(query.find, query.differences);
            listing.origin = undefined64;
            for (const std::optional<Ticks> start : analysis::starts_by_input(session.world, trace)) {
                listing.origin = std::min(listing.origin, start.value_or(undefined64));
            }
        }
        return !session.world.is_root() ? "" : (query.json ? json_of(listing) : text_of(listing));
    };
    return run_job(ranks, job, LocationIds::own_if_alone, read);
}

} // namespace froom
