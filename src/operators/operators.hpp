#pragma once

// The operators. `validate` throws UsageError for a step that cannot be right. All else is collective, and notes in
// `cleanup` what is left to do.

#include "operators/apply.hpp"
#include "operators/cleanup/cleanup.hpp"

namespace froom::operators {

void validate(const Cut& step);
/// The first and the last tick that a cut keeps.
Span window_of(parallel::World& world, const Cut& step, const Trace& trace);
void cut(Context context, const Span& window, Trace& trace, Cleanup& cleanup);

void validate(const Select& step);
void select(Context context, const Select& step, Trace& trace, Cleanup& cleanup);

void validate(const Filter& step);
void filter(Context context, const Filter& step, Trace& trace, Cleanup& cleanup);

void validate(const Rename& step);
void rename(Context context, const Rename& step, Trace& trace, Cleanup& cleanup);

void anonymize(Context context, const Anonymize& step, Trace& trace, AnonymizeState& anonymize_state);

void repair_clocks(Context context, const RepairClocks& step, Trace& trace);

void validate(const Connect& step);
void connect(Context context, const Connect& step, Trace& trace, Cleanup& cleanup);

} // namespace froom::operators
