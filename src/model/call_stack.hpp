#pragma once

#include "model/context_tree.hpp"

#include <map>
#include <span>

namespace froom {

/// A call on the stack.
struct OpenCall {
    /// Of its Enter, or of the task switch that resumed it.
    Ticks start = 0;
    /// The time and place of its Enter, which is on another thread if its task has moved.
    Ticks entered = 0;
    EventPlace enter;
    /// For the listener, who may set it when the call opens.
    std::uint64_t mark = 0;
    Ref<Region> region;
    /// If `by_context`, the calling context that was entered.
    Ref<CallingContext> context;
    /// How many synchronous metrics stand before its Enter, for a listener that counts them.
    std::uint16_t metrics = 0;
    bool by_context = false;
    /// It continues a call that a task switch cut off, so it is no new visit.
    bool resumed = false;

    /// Events without attributes that would enter and leave it.
    [[nodiscard]] Event entering(Ticks time) const;
    [[nodiscard]] Event leaving(Ticks time) const;
};

enum class Ending : std::uint8_t {
    left,
    suspended, ///< its task stops running, and may open it again
    cut_short, ///< it has no Leave, and ends with a call around it
    left_open, ///< it has no Leave, and ends at the location's last event
};

/// What a CallStack tells. A listener derives from this and hides what it wants to hear; nothing is virtual. A call is
/// the innermost one of the stack while it is told of.
struct CallListener {
    static void opened(OpenCall& /*call*/) {}
    static void closed(const OpenCall& /*call*/, Ticks /*end*/, Ending /*ending*/) {}
    /// The call was the innermost one, or there was none, for this time. It is never empty.
    static void ran(const OpenCall& /*call*/, Ticks /*from*/, Ticks /*to*/) {}
    static void outside(Ticks /*from*/, Ticks /*to*/) {}
    /// A Leave of no open region. It ends nothing.
    static void stray(Ref<Region> /*region*/, Ticks /*time*/) {}
    /// A suspended call whose task never ran again.
    static void lost(const OpenCall& /*call*/) {}
};

/// An OpenMP task.
struct TaskId {
    /// `undefined64` for the records of OTF2 1.1, which know no teams.
    std::uint64_t team = 0;
    /// The creating thread in the upper half and the generation in the lower, which is 0 for an implicit task.
    std::uint64_t number = 0;

    static TaskId of(const Event& event);
    [[nodiscard]] bool is_implicit() const { return static_cast<std::uint32_t>(number) == 0; }
    [[nodiscard]] Event switching(Ticks time) const;
    friend auto operator<=>(const TaskId&, const TaskId&) = default;
};

/// What the event at `place` does to an untied task, which only a look at all threads can tell.
struct Migration {
    EventPlace place;
    /// The task that ran goes on elsewhere if this is 0. Otherwise one arrives, and `call` is its n-th outermost.
    std::uint64_t arriving = 0;
    OpenCall call;

    friend bool operator<(const Migration& a, const Migration& b) {
        return std::tie(a.place, a.arriving) < std::tie(b.place, b.arriving);
    }
};

/// The open calls of one location after another: Enter and Leave, calling contexts and task switches.
///
/// A Leave ends the innermost call of its region, and with it those opened since, so one missing record counts once.
/// A task runs on top of whatever was open when the thread switched to it. If the thread goes back to a task further
/// down, the calls above that are suspended, and open again when their task resumes.
class CallStack {
public:
    struct RunningTask {
        TaskId id;
        /// How many calls lie beneath it.
        std::size_t base = 0;
        /// The position of the switch that put it there.
        std::uint64_t position = 0;
    };

    /// The tree must outlive this.
    explicit CallStack(const ContextTree& contexts) : contexts_(contexts) {}

    /// Takes every event of a location, in order.
    template <class Listener>
    void add(const Event& event, const EventPlace& place, Listener& listener) {
        advance(event.time, place);
        if (enters(event)) {
            OpenCall& call = open(place, contexts_.region_of(event), listener);
            call.context = event.ref<CallingContext>();
            call.by_context = !is_on_region(event.type);
            listener.opened(call);
        } else if (leaves(event)) {
            leave(contexts_.region_of(event), listener);
        } else if (changes_task(event.type)) {
            change_task(event, place.position, listener);
        }
    }
    template <class Listener>
    void add(std::span<const RegionEvent> run, EventPlace place, Listener& listener) {
        advance(run.front().time, place);
        for (const RegionEvent& event : run) {
            now_ = event.time;
            if (event.type == EventType::Enter) {
                listener.opened(open(place, Ref<Region>(event.region), listener));
            } else {
                leave(Ref<Region>(event.region), listener);
            }
            ++place.position;
        }
    }

    /// Does what `add` would for the first events of a run, without a listener, and returns for how many. It takes no
    /// branch on the type of an event, which the processor cannot foresee. So it calls `step(event, at, innermost,
    /// mark)` for Enters and Leaves alike; `mark` is that of the call which an Enter opens. Of `innermost`, only the
    /// start, mark and region count. It stops where that returns false, and at a Leave that does not end the innermost
    /// call.
    template <class Step>
    std::size_t add_while_nested(std::span<const RegionEvent> run, const EventPlace& place, Step step) {
        if (calls_.size() <= depth_ + run.size()) {
            calls_.resize(depth_ + run.size() + 1);
        }
        OpenCall* const bottom = &calls_[tasks_.empty() ? 0 : std::min(tasks_.back().base, depth_)];
        OpenCall* top = &calls_[depth_];
        OpenCall* lowest = top;
        std::size_t at = 0;
        for (; at < run.size() && top != bottom; ++at) {
            const RegionEvent event{run[at].time, run[at].region, run[at].type};
            const unsigned leaves = event.leaves();
            std::uint64_t mark = 0;
            if ((top->region.id ^ event.region) * leaves != 0 || !step(event, at, *top, mark)) {
                break;
            }
            top[1].start = event.time;
            top[1].enter.position = at;
            top[1].mark = mark;
            top[1].region.id = event.region;
            top += 1 - 2 * std::ptrdiff_t{leaves};
            lowest = std::min(lowest, top);
        }
        for (OpenCall* call = top; call != lowest; --call) { // most have ended before they need the rest
            complete(*call, place.at(place.position + call->enter.position));
        }
        depth_ = static_cast<std::size_t>(top - calls_.data());
        if (at != 0) {
            now_ = since_ = run[at - 1].time;
        }
        return at;
    }
    std::size_t add_while_nested(std::span<const RegionEvent> run, const EventPlace& place) {
        return add_while_nested(run, place, [](const auto&...) { return true; });
    }

    /// Comes just before the event that it is about.
    void migrate(const Migration& migration);

    /// Ends the location, and makes ready for the next.
    template <class Listener>
    void finish(Listener& listener) {
        account(listener);
        while (depth_ != 0) {
            close(listener, Ending::left_open);
        }
        for (const auto& [task, calls] : suspended_) {
            std::for_each(calls.begin(), calls.end(), [&](const OpenCall& call) { listener.lost(call); });
        }
        forget();
    }

    /// Tells the listener how the time up to the latest event was spent, which otherwise waits for the next change.
    template <class Listener>
    void account(Listener& listener) {
        if (now_ > since_) {
            depth_ == 0 ? listener.outside(since_, now_) : listener.ran(calls_[depth_], since_, now_);
        }
        since_ = now_;
    }

    [[nodiscard]] std::size_t depth() const { return depth_; }
    /// Outermost first.
    [[nodiscard]] std::span<const OpenCall> calls() const { return {&calls_[0] + 1, depth_}; }
    /// Outside all calls, this and `caller` give one with no region and the mark 0.
    [[nodiscard]] const OpenCall& innermost() const { return calls_[depth_]; }
    [[nodiscard]] const OpenCall& caller() const { return calls_[depth_ == 0 ? 0 : depth_ - 1]; }
    /// The explicit tasks with a place on the stack, outermost first. The last one runs.
    [[nodiscard]] const std::vector<RunningTask>& tasks() const { return tasks_; }
    /// The time of the latest event.
    [[nodiscard]] Ticks now() const { return now_; }
    /// Up to when the listener has been told.
    [[nodiscard]] Ticks accounted() const { return since_; }

    /// The events that would end all calls and leave all tasks, in order, each with the position of what it undoes.
    [[nodiscard]] std::vector<std::pair<std::uint64_t, Event>> closers(Ticks time) const;

    static constexpr bool changes_task(EventType type) {
        return type == EventType::ThreadTaskSwitch || type == EventType::ThreadTaskComplete ||
               type == EventType::OmpTaskSwitch || type == EventType::OmpTaskComplete;
    }

private:
    void advance(Ticks time, const EventPlace& place) {
        now_ = time;
        since_ = place.position == 0 ? time : since_;
    }

    template <class Listener>
    OpenCall& push(Listener& listener) {
        account(listener);
        if (++depth_ == calls_.size()) {
            calls_.emplace_back();
        }
        return calls_[depth_];
    }

    /// For a call that has its start, mark and region. Field by field, since copying a call that has just been put
    /// together stalls the processor.
    static void complete(OpenCall& call, EventPlace place) {
        call.entered = call.start;
        call.enter = place;
        call.context = {};
        call.metrics = 0;
        call.by_context = call.resumed = false;
    }

    template <class Listener>
    [[gnu::always_inline]] OpenCall& open(EventPlace place, Ref<Region> region, Listener& listener) {
        OpenCall& call = push(listener);
        call.start = now_;
        call.mark = 0;
        call.region = region;
        complete(call, place);
        return call;
    }

    template <class Listener>
    void close(Listener& listener, Ending ending) {
        account(listener);
        listener.closed(calls_[depth_], now_, ending);
        --depth_;
    }

    template <class Listener>
    void leave(Ref<Region> region, Listener& listener) {
        if (depth_ == 0 || calls_[depth_].region != region) [[unlikely]] {
            const std::size_t found = depth_of(region);
            if (found == 0) {
                listener.stray(region, now_);
                return;
            }
            while (depth_ != found) {
                close(listener, Ending::cut_short);
            }
        }
        close(listener, Ending::left);
        while (!tasks_.empty() && tasks_.back().base > depth_) {
            tasks_.pop_back();
        }
    }

    template <class Listener>
    void change_task(const Event& event, std::uint64_t position, Listener& listener) {
        while (departing_ && !tasks_.empty() && depth_ > tasks_.back().base) {
            close(listener, Ending::suspended);
        }
        departing_ = false;
        for (const std::size_t staying = tasks_that_stay(event); tasks_.size() > staying; tasks_.pop_back()) {
            while (depth_ > tasks_.back().base) {
                keep_suspended();
                close(listener, Ending::suspended);
            }
        }
        for (const OpenCall& waiting : take_resumed(event, position)) {
            OpenCall& call = push(listener) = waiting;
            call.start = now_;
            call.resumed = true;
            listener.opened(call);
        }
    }

    /// 0 if no call of the region is open.
    std::size_t depth_of(Ref<Region> region);
    [[nodiscard]] std::size_t tasks_that_stay(const Event& event) const;
    void keep_suspended();
    /// Makes the event's change to `tasks_`, and returns the calls that open again, outermost first.
    std::vector<OpenCall> take_resumed(const Event& event, std::uint64_t position);
    void forget();

    const ContextTree& contexts_;
    std::vector<OpenCall> calls_{1}; // by depth
    std::size_t depth_ = 0;
    Ticks now_ = 0;
    Ticks since_ = 0;
    std::uint64_t searched_in_vain_ = 0;

    std::vector<RunningTask> tasks_;
    std::map<TaskId, std::vector<OpenCall>> suspended_; // innermost first
    std::map<std::uint64_t, TaskId> implicit_tasks_;    // by team
    bool departing_ = false;
    std::vector<OpenCall> arriving_;
};

} // namespace froom
