#pragma once

#include "sources/source.hpp"

namespace froom::sources {

/// Whether a file holds metric series, by the first 64 KiB of its uncompressed content. The event logs are asked
/// first, except that HDF5 and the metric formats that are JSON too are known by `is_certainly_metrics`.
bool is_certainly_metrics(std::string_view head);

/// Whether a folder is a job of ClusterCockpit's archive.
bool is_metric_folder(const std::string& path);

/// Reads a format that is certainly metrics, or else CSV, as `read_source` describes.
Trace read_metrics(const Request& request, Pass& pass);

} // namespace froom::sources
