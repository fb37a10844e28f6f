#pragma once

#include "froom/froom.hpp"
#include "pipeline/engine/job_trace.hpp"

namespace froom::pipeline {

/// What a command does with a job's trace, beyond writing the job's outputs. It is collective, is left out of a dry
/// run, and returns on the root what the command prints.
using Examination = std::function<std::string(Session&, const Trace&)>;

/// Collective: the frame of every command that takes a job. It claims the files to be written, builds the trace, has
/// it examined, writes the job's outputs, side files and summary, and lets them all appear at once.
Result run_job(const Ranks& ranks, const Job& job, LocationIds ids, const Examination& examination = {});

} // namespace froom::pipeline
