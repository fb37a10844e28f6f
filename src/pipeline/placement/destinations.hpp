#pragma once

#include "analysis/context.hpp"
#include "io/pending_file.hpp"
#include "pipeline/placement/output_folder.hpp"
#include "pipeline/placement/output_stream.hpp"
#include "pipeline/placement/targets.hpp"

#include <list>

namespace froom::pipeline {

/// Every folder and file that a job writes. All are claimed before any work is done, and appear only once all are
/// complete. To be made outside the `together` in which ranks write, so that it cleans up after all of them.
class Destinations {
public:
    /// Collective, with the root's targets. Refuses what would harm a file of the user's or cannot be written. For a
    /// dry run it only checks.
    Destinations(Context context, Targets targets);

    /// Where to write what the job calls `path`. On every rank for an archive, and on the root for a file.
    [[nodiscard]] std::string work_path(const std::string& path) const;
    /// On the root: whether a file goes to standard output, which then has no room for other text.
    [[nodiscard]] bool takes_standard_output() const;

    /// Collective: puts what the ranks have written into archives on stable storage.
    void sync();
    /// On the root.
    void commit();

private:
    void check(Findings& findings);
    void claim();
    void check_shared();

    parallel::World& world_;
    Targets targets_;
    std::list<OutputFolder> folders_;
    std::list<io::PendingFile> files_;
    std::list<OutputStream> streams_;
    /// The files that are replaced or removed, resolved.
    std::set<std::filesystem::path> superseded_;
    /// By the job's path.
    std::map<std::string, std::string> folder_paths_;
    std::map<std::string, std::string> file_paths_;
};

} // namespace froom::pipeline
