#pragma once

#include "sources/json/json_object.hpp"
#include "sources/log/log_builder.hpp"

namespace froom::sources::spark {

using json::Object;

/// Adds the metrics in a SparkListenerTaskEnd event as samples at `end`, within the task's slice.
void add_task_metrics(logs::LogBuilder& log, const Object& event, const logs::Item& task, Nanoseconds end);

} // namespace froom::sources::spark
