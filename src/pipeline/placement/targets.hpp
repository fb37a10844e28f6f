#pragma once

#include <string>
#include <vector>

namespace froom::pipeline {

/// The paths that a job writes, and those that it must leave alone.
struct Targets {
    struct Folder {
        std::string path;
        /// It is anonymised, so nothing in it may tell the real names.
        bool shared = false;
    };
    struct File {
        std::string path;
        /// It tells what anonymising has hidden.
        bool revealing = false;
        /// Other jobs may add to it meanwhile, so its writer does that in place, unless it has a work path.
        bool extended = false;
    };
    /// A file or folder that the job reads.
    struct Read {
        std::string resolved;
        /// The input of which it is a part, as the user named it.
        std::string input;
    };

    std::vector<Folder> folders;
    std::vector<File> files;
    std::vector<Read> read;
    bool force = false;
    bool sync = true;
    bool dry_run = false;
};

/// Throws if the targets overlap each other or what is read.
void check_overlaps(const Targets& targets);

/// Throws unless the file is absent, empty or a result of ours, or may be replaced whatever it holds.
void check_replaceable(const Targets::File& file, bool force);

/// Both are resolved.
bool lies_in(const std::string& path, const std::string& folder);

} // namespace froom::pipeline
