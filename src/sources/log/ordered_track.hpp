#pragma once

#include "sources/log/log_builder.hpp"

namespace froom::sources::logs {

/// A track whose events come in the order of time and from 0 on, as a tracer writes them. They need no sorting, and go
/// straight to its one lane. What does not fit is repaired and counted, so the result is sound whatever comes.
///
/// As in the builder, attributes and values belong to the event that is added next.
class OrderedTrack {
public:
    /// `kind` is the format's own; it tells which calls an exit may end.
    struct Call {
        Ref<Region> region;
        std::uint64_t kind = 0;
    };
    struct Collective {
        OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
        Ref<Comm> comm;
        std::uint32_t root = undefined32;
        std::uint64_t sent = 0;
        std::uint64_t received = 0;
    };

    OrderedTrack(LogBuilder& log, Track track) : log_(log), id_(log.tree.add(std::move(track))) {}

    [[nodiscard]] TrackId id() const { return id_; }
    /// Null outside all calls.
    [[nodiscard]] const Call* innermost() const { return open_.empty() ? nullptr : &open_.back(); }
    [[nodiscard]] std::size_t depth() const { return open_.size(); }
    /// The depth of the innermost open call of a kind; 0 if there is none nearby.
    [[nodiscard]] std::size_t depth_of(std::uint64_t kind) const;

    void put(Nanoseconds time, EventType type, std::initializer_list<std::uint64_t> fields) {
        late_ += time < now_ ? 1 : 0;
        now_ = std::max(now_, time);
        log_.append(id_, now_, type, fields);
    }
    void sample(Nanoseconds time, Ref<Metric> metric) {
        put(time, EventType::Metric, {log_.tree.recorded_on(id_, metric).id});
    }
    void enter(Nanoseconds time, Call call) {
        put(time, EventType::Enter, {call.region.id});
        open_.push_back(call);
    }
    /// Makes the innermost call a collective, unless it lies in one. Its end is written with the call's.
    bool begin_collective(Nanoseconds time, const Collective& collective);
    [[nodiscard]] bool is_in_collective() const { return collective_depth_ != 0; }
    /// Null unless the innermost call is one.
    Collective* collective() { return collective_depth_ != 0 && collective_depth_ == depth() ? &collective_ : nullptr; }
    /// Ends the call at a depth, and those within it. At depth 0, the exit is counted as stray.
    void leave(Nanoseconds time, std::size_t call_depth);

    /// Ends the open calls, no earlier than `time`, and counts the repairs.
    void finish(Nanoseconds time = 0);

private:
    void leave_innermost(Nanoseconds time);

    LogBuilder& log_;
    TrackId id_;
    std::vector<Call> open_;
    Nanoseconds now_ = 0;
    Collective collective_;
    std::size_t collective_depth_ = 0;
    std::uint64_t late_ = 0;
    std::uint64_t stray_ = 0;
    std::uint64_t overtaken_ = 0;
};

} // namespace froom::sources::logs
