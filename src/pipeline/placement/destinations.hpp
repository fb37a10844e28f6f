#pragma once

#include "io/pending_file.hpp"
#include "pipeline/engine/locate.hpp"
#include "pipeline/placement/output_folder.hpp"

#include <list>

namespace froom::pipeline {

/// Every folder and file that a job writes. All are claimed before any work is done, and appear only once all are
/// complete. To be made outside the `together` in which ranks write, so that it cleans up after all of them.
class Destinations {
public:
    /// Collective. Refuses what would overwrite an input or cannot be written. For a dry run it only checks.
    Destinations(parallel::World& world, const Job& job, const std::vector<Located>& inputs);

    /// Where to write what the job calls `path`. On every rank for an archive, and on the root for a file.
    [[nodiscard]] std::string work_path(const std::string& path) const;

    /// Collective: puts what the ranks have written into archives on stable storage.
    void sync();
    /// On the root.
    void commit();

private:
    void claim(const Job& job);
    void check_shared();

    parallel::World& world_;
    bool sync_;
    std::list<OutputFolder> folders_;
    std::list<io::PendingFile> files_;
    /// By the job's path.
    std::map<std::string, std::string> folder_paths_;
    std::map<std::string, std::string> file_paths_;
};

} // namespace froom::pipeline
