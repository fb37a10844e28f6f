#pragma once

#include "model/call_stack.hpp"

namespace froom::analysis {

struct ProfileEntry {
    /// A region's id, a call path or the like.
    std::uint32_t key = 0;
    std::uint64_t visits = 0;
    /// The time with the key anywhere on the stack, so recursion counts once.
    Ticks inclusive = 0;
    /// The time with the key innermost.
    Ticks exclusive = 0;
    friend bool operator==(const ProfileEntry&, const ProfileEntry&) = default;
};

/// Sums the calls of one location after another, by a key that is dense or `undefined32`. A location costs only as
/// much as the keys that it visits.
class Profile {
public:
    void opened(std::uint32_t key, const OpenCall& call) {
        Slot& slot = listed(key);
        slot.visits += call.resumed ? 0U : 1U;
        ++slot.open;
    }
    void ran(std::uint32_t key, Ticks from, Ticks to) { slots_[slot_of(key)].exclusive += to - from; }
    void closed(std::uint32_t key, const OpenCall& call, Ticks end) {
        Slot& slot = slots_[slot_of(key)];
        slot.inclusive += --slot.open == 0 ? end - call.start : 0;
    }
    /// A new call opens if `leaves` is 0, and one of this length closes if it is 1. It takes no branch on that.
    void step(std::uint32_t key, unsigned leaves, Ticks length) {
        Slot& slot = listed(key);
        slot.visits += 1 - leaves;
        slot.open += 1 - 2 * leaves;
        slot.inclusive += length * static_cast<Ticks>(slot.open == 0);
    }

    /// Once all calls have closed: the keys in the order of their first visits. The profile is then empty again.
    std::vector<ProfileEntry> take() {
        std::vector<ProfileEntry> entries;
        entries.reserve(visited_.size());
        for (const std::uint32_t key : visited_) {
            const Slot slot = std::exchange(slots_[slot_of(key)], {});
            entries.push_back({key, slot.visits, slot.inclusive, slot.exclusive});
        }
        visited_.clear();
        return entries;
    }
    /// The same by ascending key.
    std::vector<ProfileEntry> take_sorted() {
        std::sort(visited_.begin(), visited_.end());
        return take();
    }

private:
    struct Slot {
        std::uint64_t visits = 0;
        Ticks exclusive = 0;
        Ticks inclusive = 0;
        std::uint32_t open = 0;
        bool is_listed = false;
    };
    static std::size_t slot_of(std::uint32_t key) { return ++key; }
    Slot& listed(std::uint32_t key) {
        if (slot_of(key) >= slots_.size() || !slots_[slot_of(key)].is_listed) [[unlikely]] {
            list(key);
        }
        return slots_[slot_of(key)];
    }
    [[gnu::noinline]] void list(std::uint32_t key) {
        slots_.resize(std::max(slots_.size(), slot_of(key) + 1));
        slots_[slot_of(key)].is_listed = true;
        visited_.push_back(key);
    }

    std::vector<Slot> slots_;
    std::vector<std::uint32_t> visited_;
};

} // namespace froom::analysis
