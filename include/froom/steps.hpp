#pragma once

// The operators of a job. docs/operators.md describes each.

#include "froom/transform.hpp"

#include <string>
#include <variant>
#include <vector>

namespace froom {

/// Keeps a window of time. Each edge is a duration or a percentage from the start of the trace: "1.5s", "80%".
struct Cut {
    std::string from;
    std::string to;
    /// In place of the edges: these iterations of each run's main loop, from 1: "10-12".
    std::string iterations;
};

/// Keeps some locations. The globs match LABEL/GROUP/LOCATION.
struct Select {
    std::vector<std::string> keep_locations;
    std::vector<std::string> drop_locations;
    /// In merged MPI ranks: "0-15,32".
    std::string keep_ranks;
};

/// Drops regions and kinds of events.
struct Filter {
    std::vector<std::string> drop_regions;
    /// A filter file of Score-P.
    std::string file;
    std::string min_duration;
    std::vector<std::string> drop_records;
};

/// Replaces what a regular expression matches in the names of one kind of thing.
struct Rename {
    /// "regions", "hosts", "processes", "locations" or "metrics".
    std::string kind;
    std::string pattern;
    std::string replacement;
};

/// Replaces names by aliases.
struct Anonymize {
    /// If set, the aliases and what they stand for are written there.
    std::string map_file;
    /// Globs for the texts that stay, and for those that are replaced in any case. `hide` wins.
    std::vector<std::string> keep = {};
    std::vector<std::string> hide = {};
};

/// Turns calls of two regions into messages.
struct Connect {
    std::string send_region;
    std::string receive_region;
    /// If set, only calls that agree in this attribute are paired.
    std::string key;
};

/// Moves the clocks of processes and devices, so that no message or collective ends before it begins.
struct RepairClocks {};

/// Says what kind of time some regions are. The archive remembers it.
struct Classify {
    /// A glob of their names.
    std::string regions;
    /// "work", "communication", "synchronisation", "io", "idle" or "annotation".
    std::string activity;
};

/// Later releases may add alternatives.
using Step = std::variant<Cut, Select, Filter, Rename, Anonymize, Connect, Transform, RepairClocks, Classify>;

} // namespace froom
