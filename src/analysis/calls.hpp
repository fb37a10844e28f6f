#pragma once

#include "analysis/context.hpp"

#include <map>

namespace froom::analysis {

/// One stay in a region. The calls of a location always nest.
struct Call {
    Ticks start = 0;
    Ticks end = 0;
    Ref<Region> region;
    /// How many calls lie around it.
    std::uint32_t depth = 0;
    /// It continues a call that a task switch cut off, so it is no new visit.
    bool resumed = false;
    /// A call of the same region lies around it.
    bool recursive = false;
};

/// What a CallTracker tells. An observer derives from this and hides what it wants to hear; nothing is virtual.
struct CallObserver {
    /// The call's end is not known yet.
    static void opened(const Call& /*call*/) {}
    /// `region` was the innermost one for this time. It is never empty.
    static void ran(Ref<Region> /*region*/, Ticks /*from*/, Ticks /*to*/) {}
    static void closed(const Call& /*call*/) {}
};

/// Where the Enter and Leave events of a stream did not pair up.
struct TrackerFlaws {
    /// Leaves of a region that is not open. They are ignored.
    std::uint64_t stray_leaves = 0;
    /// Calls without a Leave, which end with a call around them.
    std::uint64_t cut_short = 0;
    /// Calls that are still open at the stream's last event, and end there.
    std::uint64_t left_open = 0;

    void report(Findings& findings, const std::string& subject) const;
};

/// Collective: the region of each calling context, on every rank.
std::vector<Ref<Region>> share_context_regions(parallel::World& world, const Trace& trace);

/// A position for each region and for UNDEFINED, which comes first.
constexpr std::uint32_t slot_of(Ref<Region> region) {
    return region.id + 1U;
}

/// Turns the events of one stream after another into calls.
///
/// An OpenMP task runs on top of whatever was open when the thread switched to it. If the thread goes back to a task
/// further down, the calls above that end there, and open again when their task resumes.
template <class Observer>
class CallTracker {
public:
    /// Both must outlive this.
    CallTracker(const std::vector<Ref<Region>>& context_regions, Observer& observer)
        : context_regions_(context_regions), observer_(observer) {}

    /// Takes every event of the stream, in order.
    void add(const Event& event) {
        now_ = event.time;
        if (event.type == EventType::Enter) {
            enter(Ref<Region>(event.fields[0]), false);
        } else if (event.type == EventType::Leave) {
            leave(Ref<Region>(event.fields[0]));
        } else {
            add_other(event);
        }
    }

    void add(const RegionEvent& event) {
        now_ = event.time;
        event.type == EventType::Enter ? enter(Ref<Region>(event.region), false) : leave(Ref<Region>(event.region));
    }

    /// Ends the stream, and makes ready for the next.
    TrackerFlaws finish() {
        for (; !stack_.empty(); ++flaws_.left_open) {
            close();
        }
        tasks_.clear();
        suspended_.clear();
        return std::exchange(flaws_, {});
    }

    /// The open calls, outermost first.
    [[nodiscard]] const std::vector<Call>& stack() const { return stack_; }

private:
    struct TaskId {
        std::uint64_t team = 0;
        /// The creating thread in the upper half and the generation in the lower, which is 0 for an implicit task.
        std::uint64_t number = 0;
        friend auto operator<=>(const TaskId&, const TaskId&) = default;
    };
    struct Task {
        TaskId id;
        /// The depth of its first call.
        std::size_t base = 0;
    };
    /// An untied task may end on another thread, so that this one never hears of it again.
    static constexpr std::size_t most_suspended = std::size_t{1} << 16U;
    /// How far down a switch looks for its task. It matters only if a tracer records no completions.
    static constexpr std::size_t most_nested_tasks = 1024;

    void account() {
        if (!stack_.empty() && now_ > since_) {
            observer_.ran(stack_.back().region, since_, now_);
        }
        since_ = now_;
    }

    void enter(Ref<Region> region, bool resumed) {
        account();
        if (slot_of(region) >= open_.size()) {
            open_.resize(std::size_t{slot_of(region)} + 1);
        }
        const auto depth = static_cast<std::uint32_t>(stack_.size());
        Call& call = stack_.emplace_back();
        call.start = now_;
        call.region = region;
        call.depth = depth;
        call.resumed = resumed;
        call.recursive = open_[slot_of(region)]++ != 0;
        observer_.opened(call);
    }

    void close() {
        account();
        Call& call = stack_.back();
        call.end = now_;
        --open_[slot_of(call.region)];
        observer_.closed(call);
        stack_.pop_back();
    }

    void leave(Ref<Region> region) {
        if (slot_of(region) >= open_.size() || open_[slot_of(region)] == 0) {
            ++flaws_.stray_leaves;
            return;
        }
        for (; stack_.back().region != region; ++flaws_.cut_short) {
            close();
        }
        close();
        while (!tasks_.empty() && tasks_.back().base > stack_.size()) {
            tasks_.pop_back();
        }
    }

    void add_other(const Event& event) {
        switch (event.type) {
        case EventType::CallingContextEnter:
            return enter(region_of(event.ref<CallingContext>()), false);
        case EventType::CallingContextLeave:
            return leave(region_of(event.ref<CallingContext>()));
        case EventType::OmpTaskSwitch:
        case EventType::ThreadTaskSwitch:
            return switch_to(task_of(event));
        case EventType::OmpTaskComplete:
        case EventType::ThreadTaskComplete:
            return complete(task_of(event));
        default:
            return;
        }
    }

    [[nodiscard]] Ref<Region> region_of(Ref<CallingContext> context) const {
        return context.id < context_regions_.size() ? context_regions_[context.id] : Ref<Region>();
    }

    static TaskId task_of(const Event& event) {
        if (event.has(Field::task_id)) {
            return {undefined64, event[Field::task_id]};
        }
        return {event[Field::thread_team], event[Field::creating_thread] << 32U | event[Field::generation_number]};
    }

    void switch_to(TaskId id) {
        if (static_cast<std::uint32_t>(id.number) == 0) {
            while (!tasks_.empty() && tasks_.back().id.team == id.team) {
                suspend();
            }
        } else if (std::any_of(tasks_.rbegin(), tasks_.rend(), [&](const Task& task) { return task.id == id; })) {
            while (tasks_.back().id != id) {
                suspend();
            }
        } else {
            resume(id);
        }
    }

    void suspend() {
        const Task task = tasks_.back();
        tasks_.pop_back();
        if (stack_.size() > task.base && suspended_.size() == most_suspended) {
            suspended_.erase(suspended_.begin());
        }
        while (stack_.size() > task.base) {
            suspended_[task.id].push_back(stack_.back().region);
            close();
        }
    }

    void resume(TaskId id) {
        if (tasks_.size() == most_nested_tasks) {
            tasks_.erase(tasks_.begin());
        }
        tasks_.push_back({id, stack_.size()});
        if (const auto task = suspended_.extract(id)) {
            std::for_each(task.mapped().rbegin(), task.mapped().rend(), [&](Ref<Region> open) { enter(open, true); });
        }
    }

    void complete(TaskId id) {
        suspended_.erase(id);
        if (!tasks_.empty() && tasks_.back().id == id) {
            tasks_.pop_back();
        }
    }

    const std::vector<Ref<Region>>& context_regions_;
    Observer& observer_;
    std::vector<Call> stack_;
    std::vector<std::uint32_t> open_; // how often each region is on the stack, by slot
    Ticks now_ = 0;
    Ticks since_ = 0; // when the stack last changed
    TrackerFlaws flaws_;
    std::vector<Task> tasks_;
    std::map<TaskId, std::vector<Ref<Region>>> suspended_; // innermost first
};

} // namespace froom::analysis
