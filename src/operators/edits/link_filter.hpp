#pragma once

#include "model/context_tree.hpp"
#include "operators/edits/links.hpp"

#include <unordered_set>

namespace froom::operators {

/// Keeps one location's events sound while some are dropped: the rest of a link goes with the event that opened it,
/// and an unwind distance covers the frames that dropped events would have entered.
class LinkFilter {
public:
    /// The tree must outlive this.
    explicit LinkFilter(const ContextTree& contexts) : contexts_(contexts) {}

    /// Takes every event in order, with whether it is to go, and says whether it stays.
    bool admits(Event& event, bool marked) {
        if (is_on_region(event.type)) {
            return !marked;
        }
        return admits_other(event, marked);
    }

    /// Whether dropping the event matters even after its link has been closed.
    static bool remembers(const Event& event) {
        return link_rule(event.type).kind == LinkKind::rma_operation || event.has(Field::calling_context);
    }

private:
    bool admits_other(Event& event, bool marked);
    bool admits_link(const Event& event, bool marked);
    bool admits_rma_operation(const Event& event, bool marked);
    void follow_context(Event& event, bool marked);

    /// Whether each opener stayed. Only a dropped one starts an entry, except for RMA operations.
    struct Fate {
        bool stays = false;
    };
    OpenLinks<Fate> links_;
    /// Dropped RMA operations whose remote completion may yet come, or never. The older half is forgotten.
    std::array<std::unordered_set<LinkKey, LinkKey::Hash>, 2> completed_locally_;

    const ContextTree& contexts_;
    std::uint64_t context_ = undefined32;
    bool context_skipped_ = false;
};

} // namespace froom::operators
