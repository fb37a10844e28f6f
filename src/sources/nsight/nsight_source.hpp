#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// By the start of a file's uncompressed content: an SQLite database, or a report in Nsight Systems' own format.
bool is_nsight_file(std::string_view head);
/// Whether such a file, met in a folder, is to be read. A report is, and so gets its refusal, unless exports lie beside
/// it.
bool is_nsight_log(const std::string& path, std::string_view head);

/// Reads what `nsys export --type sqlite` writes. The format of a report is not public, so that is refused.
Trace read_nsight_export(const Request& request, Pass& pass);

} // namespace froom::sources
