#pragma once

#include "model/definitions.hpp"
#include "model/event.hpp"

namespace froom::operators {

inline bool enters(const Event& event) {
    return event.type == EventType::Enter || event.type == EventType::CallingContextEnter;
}

inline bool leaves(const Event& event) {
    return event.type == EventType::Leave || event.type == EventType::CallingContextLeave;
}

/// What the first field of an Enter, a Leave or a sample refers to.
inline Kind callee_kind(const Event& event) {
    return is_on_region(event.type) ? Kind::region : Kind::calling_context;
}

/// Finds the region of an Enter, a Leave or a sample.
class Callees {
public:
    Callees() = default;
    explicit Callees(const Definitions& definitions) {
        for (const CallingContext& context : definitions.calling_contexts) {
            regions_.push_back(context.region);
        }
    }

    Ref<Region> operator()(const Event& event) const {
        return callee_kind(event) == Kind::region ? Ref<Region>(event.fields[0]) : of_context(event.fields[0]);
    }
    [[nodiscard]] Ref<Region> of_context(std::uint64_t id) const {
        return id < regions_.size() ? regions_[id] : Ref<Region>();
    }

    FROOM_FIELDS(regions_)

private:
    std::vector<Ref<Region>> regions_;
};

class RegionSet {
public:
    void add(Ref<Region> region) {
        marks_.resize(std::max<std::size_t>(marks_.size(), std::size_t{region.id} + 2));
        marks_[region.id] = 1;
    }
    /// 0 or 1.
    [[nodiscard]] unsigned count(std::size_t id) const { return marks_[std::min(id, marks_.size() - 1)]; }
    [[nodiscard]] bool has(Ref<Region> region) const { return count(region.id) != 0; }
    [[nodiscard]] bool empty() const { return marks_.size() == 1; }

    FROOM_FIELDS(marks_)

private:
    std::vector<std::uint8_t> marks_{0}; // the last stands for all further ids
};

/// The open calls of one location, with what an operator needs of each. A Frame has the member `region`.
///
/// As in `verify`, a Leave also ends the calls entered since its Enter, and a Leave of no open region ends none.
template <class Frame>
class CallStack {
public:
    /// The caller fills in the frame.
    Frame& enter(Ref<Region> region) {
        if (depth_ == frames_.size()) {
            frames_.emplace_back();
        }
        Frame& frame = frames_[depth_++];
        frame.region = region;
        return frame;
    }

    /// The call that a Leave ends, or null. It lives until the next `enter`. `abandon` is told of the others that end.
    template <class Abandon>
    const Frame* leave(Ref<Region> region, Abandon&& abandon) {
        constexpr std::size_t reach = 256; // keeps a run of stray Leaves linear
        for (std::size_t at = depth_; at != 0 && depth_ - at < reach; --at) {
            if (frames_[at - 1].region == region) {
                for (; depth_ != at; --depth_) {
                    abandon(frames_[depth_ - 1]);
                }
                return &frames_[--depth_];
            }
        }
        return nullptr;
    }

    const Frame* leave(Ref<Region> region) {
        return leave(region, [](const Frame&) {});
    }

    /// Does what `enter` and `leave` would for the first events of a run, and returns for how many: it stops at a Leave
    /// that does not end the innermost call. It takes no branch on the type of an event, which the processor cannot
    /// foresee. So for each event it calls both `frame_of(event, at)`, and `step(event, at, innermost)` with the frame
    /// that a Leave ends.
    template <class FrameOf, class Step>
    std::size_t follow_while_nested(std::span<const RegionEvent> run, FrameOf frame_of, Step step) {
        frames_.resize(std::max(frames_.size(), depth_ + run.size()));
        Frame* const bottom = frames_.data();
        Frame* above = bottom + depth_;
        std::size_t at = 0;
        for (; at < run.size() && above != bottom; ++at) {
            const RegionEvent event = run[at];
            if ((above[-1].region.id ^ event.region) * event.leaves() != 0) {
                break;
            }
            step(event, at, above[-1]);
            *above = frame_of(event, at);
            above += 1 - 2 * std::ptrdiff_t{event.leaves()};
        }
        depth_ = static_cast<std::size_t>(above - bottom);
        return at;
    }

    /// Outermost first.
    [[nodiscard]] std::span<Frame> open() { return {frames_.data(), depth_}; }

private:
    std::vector<Frame> frames_;
    std::size_t depth_ = 0;
};

} // namespace froom::operators
