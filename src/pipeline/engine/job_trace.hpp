#pragma once

#include "pipeline/engine/open.hpp"

namespace froom::pipeline {

/// What went into a job's trace: all of it is from before the job's steps.
struct Intake {
    std::vector<InputFacts> inputs;
    /// By input, and then by metric file.
    std::vector<std::string> labels;
    /// Empty for an input that stays as it is.
    std::string alignment;
    Clock clock;
    /// This rank's, on the common axis.
    std::vector<Stream> streams;

    // On the root.
    std::array<std::uint64_t, all_kinds> unified{};
    std::uint64_t region_matches = 0;
    std::uint64_t host_matches = 0;
};

enum class LocationIds : std::uint8_t {
    merged,
    /// A single input that nothing is added to or taken from keeps its own and, if it is a merge, its inputs' labels.
    own_if_alone,
};

struct JobTrace {
    Trace trace;
    Intake intake;
    /// For the steps of outputs, and with the maps of aliases that are still to be written.
    operators::AnonymizeState anonymizing;
};

/// Throws UsageError for a job without inputs, or whose steps or alignment cannot be right.
void check_job(const Job& job);

/// Whether the job, or one of its inputs or outputs, has steps.
bool has_steps(const Job& job);

/// Collective: the trace that a checked job describes, for any command to read. Its inputs are opened, unified and
/// aligned, its metrics attached and its steps applied, and only a map of aliases is written.
JobTrace job_trace(Session& session, const Job& given, std::vector<Located> inputs, LocationIds ids,
                   operators::AnonymizeState anonymizing);

} // namespace froom::pipeline
