#pragma once

#include "pipeline/engine/open.hpp"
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
};

/// On the root: what a job did, or would do.
struct Account {
    std::vector<InputFacts> inputs;
    /// By input, and then by metric file.
    std::vector<std::string> labels;
    /// The events before any step, on the common axis. Known for a dry run and for a summary file.
    std::vector<Extent> extents;
    std::string alignment;
    Clock clock;
    std::array<std::uint64_t, all_kinds> unified{};
    std::uint64_t region_matches = 0;
    std::uint64_t host_matches = 0;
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
std::string dry_run_text(const Account& account, const Job& job);
/// The text of the --summary file.
std::string summary_json(const Account& account, const Session& session);

} // namespace froom::pipeline
