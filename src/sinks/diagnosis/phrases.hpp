#pragma once

// How a diagnosis is put into words, wherever it is shown.

#include "analysis/diagnosis/digest.hpp"

namespace froom::sinks {

/// "41%", "0.3%"
std::string percent_of(double part, double whole);
/// A name from a trace, on one line and of a length that leaves room for more.
std::string brief_name(std::string_view name);
/// " of NAME" in a job of several runs, and else empty.
std::string of_run(const analysis::Diagnosis& diagnosis, std::uint32_t run);
/// "rank 2", and "rank 2 of NAME" in a job of several runs.
std::string place_name(const analysis::Diagnosis& diagnosis, Ref<Location> location);
/// "compute on rank 2", "compute on 8 locations, most on rank 2", or "compute on 8 locations".
std::string region_and_place(const analysis::Diagnosis& diagnosis, const analysis::RegionShare& share);
/// "for a late sender"
std::string_view phrase_for(analysis::WaitKind kind);

} // namespace froom::sinks
