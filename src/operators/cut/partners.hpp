#pragma once

#include "analysis/sync/operation.hpp"
#include "operators/cut/plan.hpp"

namespace froom::operators::cutting {

/// Marks the messages, collectives and teams of which the window does not hold enough. The mark of an End is its run.
class PartnerJudge final : public analysis::SyncListener {
public:
    explicit PartnerJudge(Plan& plan) : plan_(plan) {}

    bool operation(const analysis::Operation& operation) override;
    void follower(const analysis::End& post, const analysis::End& follower, bool is_vital) override;
    void message(const analysis::Operation* send, const analysis::Operation* receive,
                 const analysis::Operation* probe) override;
    void instance(std::span<const analysis::Operation> parts) override;

    /// Before any message: the runs that post receives and record no completions, so that no send finds its partner.
    std::set<std::uint64_t> runs_without_completions;
    /// Whether a verdict rests on there being no further event.
    bool needs_all_events = false;

private:
    [[nodiscard]] bool before(const analysis::End& end) const {
        return plan_.windows[end.place.location].follows(end.time, end.place.position);
    }
    [[nodiscard]] bool after(const analysis::End& end) const {
        return plan_.windows[end.place.location].precedes(end.time, end.place.position);
    }
    [[nodiscard]] bool inside(const analysis::End& end) const {
        return end.place.defined() && !before(end) && !after(end);
    }
    void keep(const analysis::Operation& operation);
    void drop(const analysis::Operation& operation);

    Plan& plan_;
};

} // namespace froom::operators::cutting
