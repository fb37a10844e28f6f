#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Whether a folder holds the parts of a rolling log, which are named "events_NUMBER_APPLICATION" or, by
/// Databricks, "eventlog-DATE".
bool is_rolling_spark_log(const std::string& folder);

/// Reads a Spark event log: a file of one JSON object a line, or the folder of a rolling log.
Trace read_spark_log(const Request& request, Pass& pass);

} // namespace froom::sources
