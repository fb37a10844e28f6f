#include "model/call_stack.hpp"

namespace froom {
namespace {

bool switches_task(const Event& event) {
    return event.type == EventType::ThreadTaskSwitch || event.type == EventType::OmpTaskSwitch;
}

} // namespace

Event OpenCall::entering(Ticks time) const {
    // The unwind distance says that this one frame is new.
    return by_context ? Event(EventType::CallingContextEnter, time, {context.id, 2})
                      : Event(EventType::Enter, time, {region.id});
}

Event OpenCall::leaving(Ticks time) const {
    return by_context ? Event(EventType::CallingContextLeave, time, {context.id})
                      : Event(EventType::Leave, time, {region.id});
}

TaskId TaskId::of(const Event& event) {
    if (event.has(Field::task_id)) {
        return {undefined64, event[Field::task_id]};
    }
    return {event[Field::thread_team], event[Field::creating_thread] << 32U | event[Field::generation_number]};
}

Event TaskId::switching(Ticks time) const {
    return team == undefined64 ? Event(EventType::OmpTaskSwitch, time, {number})
                               : Event(EventType::ThreadTaskSwitch, time, {team, number >> 32U, number & undefined32});
}

void CallStack::migrate(const Migration& migration) {
    if (migration.arriving == 0) {
        departing_ = true;
    } else {
        arriving_.push_back(migration.call);
    }
}

std::size_t CallStack::depth_of(Ref<Region> region) {
    // Keeps the time linear where stray Leaves meet an ever deeper stack.
    constexpr std::uint64_t patience = std::uint64_t{1} << 24U;
    constexpr std::size_t impatient_reach = 256;
    const std::size_t reach = searched_in_vain_ < patience ? depth_ : std::min(depth_, impatient_reach);
    for (std::size_t at = depth_; depth_ - at < reach; --at) {
        if (calls_[at].region == region) {
            return at;
        }
    }
    searched_in_vain_ += reach;
    return 0;
}

std::size_t CallStack::tasks_that_stay(const Event& event) const {
    const TaskId id = TaskId::of(event);
    const auto last = std::find_if(tasks_.rbegin(), tasks_.rend(), [&](const RunningTask& task) {
        return id.is_implicit() ? task.id.team != id.team : task.id == id;
    });
    const bool goes_down = switches_task(event) && (id.is_implicit() || last != tasks_.rend());
    return goes_down ? static_cast<std::size_t>(tasks_.rend() - last) : tasks_.size();
}

void CallStack::keep_suspended() {
    // Reached only if a tracer never records that tasks resume.
    constexpr std::size_t most_suspended = std::size_t{1} << 18U;
    if (suspended_.size() == most_suspended) {
        suspended_.erase(suspended_.begin());
    }
    suspended_[tasks_.back().id].push_back(calls_[depth_]);
}

std::vector<OpenCall> CallStack::take_resumed(const Event& event, std::uint64_t position) {
    // Reached only if a tracer records no completions.
    constexpr std::size_t most_nested = 1024;
    const TaskId id = TaskId::of(event);
    const bool runs = !tasks_.empty() && tasks_.back().id == id;
    std::vector<OpenCall> calls = std::exchange(arriving_, {});
    if (!switches_task(event)) {
        suspended_.erase(id);
        tasks_.resize(tasks_.size() - (runs ? 1 : 0));
    } else if (id.is_implicit()) {
        implicit_tasks_[id.team] = id;
    } else if (!runs) {
        tasks_.erase(tasks_.begin(), tasks_.begin() + (tasks_.size() == most_nested ? 1 : 0));
        tasks_.push_back({id, depth_, position});
        if (const auto task = suspended_.extract(id)) {
            calls.assign(task.mapped().rbegin(), task.mapped().rend());
        }
    }
    return calls;
}

std::vector<std::pair<std::uint64_t, Event>> CallStack::closers(Ticks time) const {
    std::vector<std::pair<std::uint64_t, Event>> events;
    std::size_t depth = depth_;
    for (std::size_t task = tasks_.size(); task-- != 0;) {
        const auto [id, base, position] = tasks_[task];
        for (; depth > base; --depth) {
            const OpenCall& call = calls_[depth];
            events.emplace_back(call.resumed ? position : call.enter.position, call.leaving(time));
        }
        const auto known = implicit_tasks_.find(id.team);
        const TaskId implicit =
            known != implicit_tasks_.end() ? known->second : TaskId{id.team, id.number >> 32U << 32U};
        const bool nested = task != 0 && tasks_[task - 1].id.team == id.team;
        events.emplace_back(position, (nested ? tasks_[task - 1].id : implicit).switching(time));
    }
    for (; depth != 0; --depth) {
        events.emplace_back(calls_[depth].enter.position, calls_[depth].leaving(time));
    }
    return events;
}

void CallStack::forget() {
    searched_in_vain_ = 0;
    tasks_.clear();
    suspended_.clear();
    implicit_tasks_.clear();
}

} // namespace froom
