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
    return event.type == EventType::Enter || event.type == EventType::Leave ? Kind::region : Kind::calling_context;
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
        marks_.resize(std::max<std::size_t>(marks_.size(), region.id + 1));
        marks_[region.id] = 1;
    }
    [[nodiscard]] bool has(Ref<Region> region) const { return region.id < marks_.size() && marks_[region.id] != 0; }
    [[nodiscard]] bool empty() const { return marks_.empty(); }

    FROOM_FIELDS(marks_)

private:
    std::vector<std::uint8_t> marks_;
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

    /// Does what `enter` or `leave` would, for a frame that the caller makes either way, without a branch on which it
    /// is: the processor cannot foresee that. It declines the rare cases, and returns false.
    bool try_step(bool enters, const Frame& frame) {
        if (depth_ == 0 || depth_ == frames_.size()) {
            return false;
        }
        const std::size_t up = enters ? 1 : 0;
        if ((up | static_cast<std::size_t>(frames_[depth_ - 1].region == frame.region)) == 0) {
            return false;
        }
        frames_[depth_] = frame;
        depth_ += 2 * up - 1;
        return true;
    }

    /// Outermost first.
    [[nodiscard]] std::span<Frame> open() { return {frames_.data(), depth_}; }

private:
    std::vector<Frame> frames_;
    std::size_t depth_ = 0;
};

} // namespace froom::operators
