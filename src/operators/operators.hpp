#pragma once

// What an operator is written against. For its struct in `Step`, its folder defines in this namespace:
//
//   void validate(const Struct&);            throws UsageError for a step that cannot be right
//   void apply_step(const Struct&, Chain&);  collective
//
// No list names them: apply.cpp calls these for each alternative of `Step`, and the linker tells if one is missing.

#include "operators/apply.hpp"
#include "operators/cleanup/cleanup.hpp"

namespace froom::operators {

/// A trace on its way through steps, with the work that they have left for later.
class Chain {
public:
    Chain(Context of_job, Trace& input, AnonymizeState& state)
        : context(of_job), anonymize_state(state), trace_(input) {}

    /// Collective: the result of the steps so far, but for `cleanup`.
    Trace& trace();
    /// Collective: the same without unused or repeated definitions.
    Trace& clean_trace();

    /// Collective: lets the next steps overtake `work`, if they ask for `trace_ahead`.
    void defer(std::function<void()> work);
    Trace& trace_ahead() { return trace_; }

    /// For a step that changes the names from which the regions' activities follow.
    void keeping_region_kinds(const std::function<void()>& change_names);

    Context context;
    AnonymizeState& anonymize_state;
    Cleanup cleanup;
    /// Whether a later step repairs the clocks, so that a receive may seem to precede its send.
    bool repair_follows = false;

private:
    Trace& trace_;
    std::function<void()> deferred_;
};

} // namespace froom::operators
