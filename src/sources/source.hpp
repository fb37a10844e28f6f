#pragma once

#include "froom/source_options.hpp"
#include "model/trace.hpp"
#include "sources/run_part.hpp"

namespace froom::sources {

/// One input to read.
struct Request {
    std::string path;
    std::string label;
    /// For times written without a zone; see TimeZone.
    std::string timezone;
    SourceOptions options;
    /// Keep what precedes damage and note a Severity::loss, in place of throwing Damage.
    bool salvage = false;
    /// The files of the other threads of a log that has one for each.
    std::vector<std::string> more_files;
    /// Whether the reader may run a second thread.
    bool has_spare_core = false;
    /// Set if the file holds only some ranks of a run. Until that is joined, its streams lack what they share with
    /// others.
    std::optional<RunPart>* part = nullptr;
};

/// Whether a folder is one input, as a rolling Spark log is.
bool is_source_folder(const std::string& path);

/// Whether a file that was met in a folder, and not named by the user, is plainly a log of a kind that we read.
bool is_log(const std::string& path);

/// Reads an input that is not OTF2, whose kind is told from its content. Not collective.
///
/// The result has definitions, a clock (with `realtime` if the wall-clock time is known), `anchor.creator`, and one
/// stream for each location. Its labels and `Location::input` are left to the engine.
Trace read_source(const Request& request, Pass& pass);

} // namespace froom::sources
