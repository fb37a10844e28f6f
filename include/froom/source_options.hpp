#pragma once

#include <string>

namespace froom {

/// What settles the reading of inputs that are not OTF2. docs/inputs.md describes each.
struct SourceOptions {
    /// The unit of the times in a Pajé file: "ns", "us", "ms" or "s".
    std::string time_unit;
};

/// A file of metric series that are added to the trace.
struct MetricInput {
    std::string path;
    /// The host of series that name none.
    std::string host;
};

} // namespace froom
