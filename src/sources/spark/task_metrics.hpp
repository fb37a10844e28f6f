#pragma once

#include "sources/log/log_builder.hpp"
#include "sources/spark/object.hpp"

namespace froom::sources::spark {

/// Adds the metrics in a SparkListenerTaskEnd event as samples at `end`, within the task's slice.
void add_task_metrics(logs::LogBuilder& log, const Object& event, const logs::Item& task, Nanoseconds end);

} // namespace froom::sources::spark
