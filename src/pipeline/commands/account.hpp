#pragma once

#include "pipeline/engine/job_trace.hpp"
#include "pipeline/engine/write_archive.hpp"

namespace froom::pipeline {

/// What one rank had to do.
struct RankLoad {
    std::uint64_t locations = 0;
    std::uint64_t bytes = 0;
    std::uint64_t files_opened = 0;
    std::uint64_t files_examined = 0;
    std::uint64_t bytes_exchanged = 0;
};

struct OutputAccount {
    Output output;
    /// For an archive.
    std::optional<Written> written;
    /// For the other kinds.
    std::string description;
    std::uint64_t regions = 0;
};

/// On the root: what a dry run has counted.
struct Preview {
    /// After the job's steps.
    std::vector<std::string> labels;
    std::vector<std::uint64_t> locations_by_input;
    Written common;
    /// By output, after its own steps.
    std::vector<Written> outputs;
    /// What anonymising leaves readable.
    std::set<std::string> kept_texts;
};

/// On the root: what a job did, or would do.
struct Account : Intake {
    bool has_steps = false;
    /// The events before the job's steps, on the common axis. Known for a summary file.
    std::vector<Extent> extents;
    std::vector<RankLoad> ranks;
    std::vector<OutputAccount> outputs;

    /// The definitions of a kind in all inputs.
    [[nodiscard]] std::uint64_t definitions_in(Kind kind) const;
    [[nodiscard]] std::uint64_t bytes_in() const;
    [[nodiscard]] double seconds(Ticks ticks) const {
        return static_cast<double>(ticks) / static_cast<double>(clock.rate);
    }
};

Extent total_of(const std::vector<Extent>& extents);

/// "regions", "system_tree_nodes".
const char* plural_name(Kind kind);

/// The few lines that close a run.
std::string closing_text(const Account& account, const Session& session);
std::string dry_run_text(const Account& account, const Job& job, const Preview& preview);
/// The text of the --summary file.
std::string summary_json(const Account& account, const Session& session);

} // namespace froom::pipeline
