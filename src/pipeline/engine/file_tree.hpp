#pragma once

// Looks at the file system for `locate_inputs`. On a parallel file system each call takes milliseconds, so the ranks
// share the paths, and take from a folder's listing whatever it tells.

#include "pipeline/engine/locate.hpp"

namespace froom::pipeline {

/// Device and inode.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

/// What is at a path.
struct TreeNode {
    enum class Type : std::uint8_t { absent, unusable, file, folder };
    struct Archive {
        /// With only the anchor's name as its path, unless the anchor itself was named.
        Located located;
        bool is_own = false;
        FROOM_FIELDS(located, is_own)
    };
    struct Subfolder {
        std::string name;
        bool is_link = false;
        /// Its position in the tree, if the search goes on there.
        std::size_t node = 0;
        FROOM_FIELDS(name, is_link, node)
    };

    Type type = Type::absent;
    /// Why it is unusable.
    std::string cause;
    FileIdentity identity;
    /// The file or folder, taken as one log.
    Located log;
    /// Whether the content says that it is one.
    bool is_log = false;

    // Of a folder, in natural order.
    std::vector<Archive> archives;
    std::vector<Subfolder> folders;
    /// Without hidden files, and without those of archives.
    std::vector<std::string> files;
    /// It has files that only an OTF2 writer leaves.
    bool has_remains = false;
    bool has_work_folder = false;
    FROOM_FIELDS(type, cause, identity, log, is_log, archives, folders, files, has_remains, has_work_folder)
};

/// Collective: on the root, a node for each of the job's inputs, and then for the folders beneath them. The search
/// ends at the remains of an archive, and in the folders beside a whole one.
std::vector<TreeNode> scan_tree(parallel::World& world, const std::vector<Input>& inputs);

/// Collective: on the root, a node for each of the root's paths. Our own results are no logs.
std::vector<TreeNode> recognise_logs(parallel::World& world, const std::vector<std::string>& paths);

} // namespace froom::pipeline
