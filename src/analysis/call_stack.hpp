#pragma once

#include "model/definitions.hpp"
#include "model/event.hpp"

namespace froom::analysis {

inline bool enters(const Event& event) {
    return event.type == EventType::Enter || event.type == EventType::CallingContextEnter;
}

inline bool leaves(const Event& event) {
    return event.type == EventType::Leave || event.type == EventType::CallingContextLeave;
}

/// The region or the calling context that an event enters, leaves or samples.
struct Callee {
    Callee() = default;
    explicit Callee(const Event& event)
        : id(static_cast<std::uint32_t>(event.fields[0])),
          kind(event.type == EventType::Enter || event.type == EventType::Leave ? Kind::region : Kind::calling_context) {}
    friend bool operator==(Callee, Callee) = default;

    std::uint32_t id = undefined32;
    Kind kind = Kind::region;
};

/// A set of regions, with the calling contexts over them.
struct CalleeSet {
    std::vector<std::uint8_t> regions;
    std::vector<std::uint8_t> contexts;
    FROOM_FIELDS(regions, contexts)

    CalleeSet() = default;
    /// `chosen` has an entry for each region.
    CalleeSet(const Definitions& definitions, std::vector<std::uint8_t> chosen) : regions(std::move(chosen)) {
        for (const auto& context : definitions.calling_contexts) {
            contexts.push_back(context.region.defined() ? regions[context.region.id] : 0);
        }
    }

    [[nodiscard]] bool has(Callee callee) const {
        const auto& marks = callee.kind == Kind::region ? regions : contexts;
        return callee.id < marks.size() && marks[callee.id] != 0;
    }
};

/// The open calls of one location. A Frame has the member `callee`.
///
/// Tasks and faulty producers leave calls out of order, so a Leave ends the innermost call of its own callee and no
/// other.
template <class Frame>
class CallStack {
public:
    void enter(const Frame& frame) { frames_.push_back(frame); }

    /// Takes off the call that a Leave ends, if there is one.
    std::optional<Frame> leave(Callee callee) {
        if (!frames_.empty() && frames_.back().callee == callee) {
            const Frame frame = frames_.back();
            frames_.pop_back();
            return frame;
        }
        return leave_out_of_order(callee);
    }

    /// Outermost first.
    [[nodiscard]] std::vector<Frame>& frames() { return frames_; }

private:
    std::optional<Frame> leave_out_of_order(Callee callee) {
        constexpr std::size_t reach = 256; // keeps a run of stray Leaves linear
        for (std::size_t at = frames_.size(); at != 0 && frames_.size() - at < reach; --at) {
            if (const Frame frame = frames_[at - 1]; frame.callee == callee) {
                frames_.erase(frames_.begin() + static_cast<std::ptrdiff_t>(at - 1));
                return frame;
            }
        }
        return std::nullopt;
    }

    std::vector<Frame> frames_;
};

} // namespace froom::analysis
