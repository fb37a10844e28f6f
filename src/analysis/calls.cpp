#include "analysis/calls.hpp"

namespace froom::analysis {

void TrackerFlaws::report(Findings& findings, const std::string& subject) const {
    findings.count(Severity::warning, subject, "Leave events of a region that is not open, ignored", stray_leaves);
    findings.count(Severity::warning, subject, "calls without a Leave, ended with their caller", cut_short);
    findings.count(Severity::warning, subject, "calls left open, ended at their location's last event", left_open);
}

std::vector<Ref<Region>> share_context_regions(parallel::World& world, const Trace& trace) {
    std::vector<Ref<Region>> regions;
    for (const CallingContext& context : trace.definitions.calling_contexts) {
        regions.push_back(context.region);
    }
    return world.broadcast(std::move(regions));
}

} // namespace froom::analysis
