#pragma once

// The data of each panel, on the root. A panel with nothing to say gets null or an empty list.

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/overview/iterations.hpp"
#include "sinks/report/subject.hpp"

namespace froom::sinks::report {

// cause_panels.cpp
std::string cause_json(const Subject& subject, const analysis::Diagnosis& diagnosis);
std::string rerun_json(const analysis::Diagnosis& diagnosis);
std::string iterations_json(const Subject& subject, const MainLoops& loops);

// time_panels.cpp
std::string axis_json(const Subject& subject);
std::string inputs_json(const Subject& subject);
/// In at most `budget` bytes: where the cells are too many and too varied, columns are joined.
std::string timeline_json(const Subject& subject, std::size_t budget);
std::string activities_json(const Subject& subject);
std::string devices_json(const Subject& subject);
/// The levels of aggregation, and what the slices consist of.
std::string phases_json(const Subject& subject);
std::string rectangles_json(const Subject& subject);

// metric_panels.cpp
std::string metrics_json(const Subject& subject);
std::string machine_json(const Subject& subject);

// total_panels.cpp
std::string traffic_json(const Subject& subject);
std::string hotspots_json(Subject& subject);
std::string anomalies_json(Subject& subject);

/// For each node, its name, parent, first leaf and the end of its leaves. `leaf(id)` names the leaves.
std::string tree_json(const Subject& subject, const Hierarchy& tree,
                      const std::function<std::string(std::uint64_t)>& leaf);

} // namespace froom::sinks::report
