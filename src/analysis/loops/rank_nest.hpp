#pragma once

// From the calls of one location to its nest of loops, and back to the times of its iterations.

#include "analysis/communicators.hpp"
#include "analysis/loops/call_log.hpp"
#include "analysis/loops/model.hpp"
#include "analysis/loops/time_steps.hpp"

namespace froom::analysis::loops {

/// What a location knows of a communicator.
struct Standpoint {
    /// The rank in the run that it means by a rank of the communicator.
    std::function<std::uint32_t(std::uint32_t comm, std::uint32_t peer)> peer;
    std::function<Communicators::Membership(std::uint32_t comm)> membership;
};

/// The loops of one location, before the ranks have agreed on whether to read them as time steps.
class Draft {
public:
    /// The log, the vocabulary and the store must outlive this. `store` takes a symbol for each call.
    Draft(const CallLog& log, const Vocabulary& vocabulary, const Standpoint& standpoint,
          io::ScratchArray<std::uint32_t>& store);

    /// How many steps the calls make if some are taken for occasional extras; 0 if there is no such reading.
    [[nodiscard]] std::uint64_t steps() const { return steps_ ? steps_->count : 0; }
    /// Whether those take about as long as each other. If one in each round has all the computing, they are no steps.
    [[nodiscard]] bool steps_are_even() const;

    [[nodiscard]] Nodes finish(std::uint32_t rank, bool as_steps) const;

private:
    struct Symbol {
        std::uint32_t name = 0;
        Target target;
        /// Its size is this member of a call, divided by `copies`. Null if it has none.
        std::uint64_t LoggedCall::*size = nullptr;
        std::uint64_t copies = 1;
    };
    class Builder;
    class Measurer;

    [[nodiscard]] Symbol symbol_of(const LoggedCall& call, const Standpoint& standpoint) const;
    [[nodiscard]] const Symbol& symbol_at(std::uint64_t at) const { return symbols_[store_.get(first_ + at)]; }
    [[nodiscard]] Sequence sequence() const;
    [[nodiscard]] bool is_plausible(const TimeSteps& steps) const;

    const CallLog& log_;
    const Vocabulary& vocabulary_;
    const io::ScratchArray<std::uint32_t>& store_;
    std::uint64_t first_;
    std::vector<Symbol> symbols_;
    /// The peers are left out of the folding, as for a master that takes its workers as they come.
    bool by_names_ = false;
    std::vector<Repeat> loops_;
    std::optional<TimeSteps> steps_;
};

struct IterationSpan {
    /// From 1.
    std::uint64_t number = 0;
    Ticks start = 0;
    Ticks end = 0;
    /// In the log.
    std::uint64_t first_call = 0;
    std::uint64_t end_call = 0;
};

/// Visits the iterations of an outermost loop that begins with the call `first`. Each ends where the next starts.
///
/// The computing between two of them belongs to the later one, unless the loop is followed by such a stretch and not
/// preceded by one.
void for_each_iteration(const CallLog& log, const Node& loop, std::uint32_t rank, std::uint64_t first,
                        const std::function<void(const IterationSpan&)>& visit);

} // namespace froom::analysis::loops
