#pragma once

#include "analysis/context.hpp"

namespace froom::operators {

/// A set of event types.
class EventTypes {
public:
    constexpr EventTypes() = default;
    constexpr EventTypes(std::initializer_list<EventType> types) {
        for (const EventType type : types) {
            add(type);
        }
    }
    /// All from `first` to `last` in the table of events.
    static constexpr EventTypes between(EventType first, EventType last) {
        EventTypes types;
        for (const EventType type : all_event_types) {
            if (type >= first && type <= last) {
                types.add(type);
            }
        }
        return types;
    }

    constexpr void add(EventType type) { members_[static_cast<std::size_t>(type)] = true; }
    [[nodiscard]] constexpr bool has(EventType type) const { return members_[static_cast<std::size_t>(type)]; }
    [[nodiscard]] bool meets(const EventTypes& other) const {
        return std::any_of(all_event_types.begin(), all_event_types.end(),
                           [&](EventType type) { return has(type) && other.has(type); });
    }
    friend constexpr EventTypes operator|(EventTypes a, const EventTypes& b) {
        for (std::size_t type = 0; type < a.members_.size(); ++type) {
            a.members_[type] = a.members_[type] || b.members_[type];
        }
        return a;
    }

private:
    std::array<bool, event_specs.size()> members_{};
};

/// What --drop-records names.
struct RecordKinds {
    EventTypes events;
    bool attributes = false;
    bool markers = false;
};

/// Each entry may be a list with commas. Throws UsageError.
RecordKinds parse_record_kinds(const std::vector<std::string>& lists);

/// On the root: what each of the anchor's *_COMPLETE properties vouches for, unless it is false or the definitions
/// show that there are no such events.
std::vector<EventTypes> promises_at_stake(const Trace& trace);

/// Collective: makes each of the anchor's *_COMPLETE properties false if some rank has lost events that it vouches for.
void correct_completeness(parallel::World& world, const EventTypes& lost, Anchor& anchor);

} // namespace froom::operators
