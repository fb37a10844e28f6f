#pragma once

#include "analysis/context.hpp"
#include "froom/steps.hpp"
#include "operators/anonymize/state.hpp"

namespace froom::operators {

/// Throws UsageError for a step that cannot be right, before any work is done.
void check(const Step& step);

/// On the root: for each location, whether the steps drop it before any reads it. Empty if they begin otherwise.
std::vector<bool> dropped_unread(const std::vector<Step>& steps, const Trace& trace);

/// Collective: applies steps in order. Afterwards the definitions are dense and arranged again.
void apply(Context context, const std::vector<Step>& steps, Trace& trace, AnonymizeState& anonymize_state);

/// Collective, for `--align messages`: by how many ticks to move each input, so that the messages of the Connect
/// steps among `steps` flow forward. The trace is aligned at the inputs' starts. The same on every rank.
std::vector<std::int64_t> fit_offsets(Context context, const std::vector<Step>& steps, const Trace& trace);

} // namespace froom::operators
