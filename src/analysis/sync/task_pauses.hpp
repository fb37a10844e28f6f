#pragma once

#include "analysis/survey.hpp"

namespace froom::analysis {

/// A time in which an explicit task has open calls, but does not run.
struct TaskPause {
    /// The task switches or completions at its ends. An untied task may resume on another thread.
    EventPlace suspended;
    EventPlace resumed;
    Ticks from = 0;
    Ticks to = 0;
    /// The task stays on its thread's stack, beneath those that run meanwhile.
    bool nested = false;
    /// Outermost first.
    std::span<const OpenCall> calls;
};

/// Collective: reads the trace if it may have tasks, and gives each pause to `visit` on one rank.
void find_task_pauses(Survey& survey, const std::function<void(const TaskPause&)>& visit);

} // namespace froom::analysis
