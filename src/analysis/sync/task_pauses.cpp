#include "analysis/sync/task_pauses.hpp"

#include "parallel/shuffle.hpp"

namespace froom::analysis {
namespace pauses {
namespace {

/// One stay of a task on a thread. The record with `opened` 0 tells of the stay, and the others of the calls that it
/// opened and did not leave.
struct Stay {
    Ref<LocationGroup> process;
    TaskId task;
    Ticks from = 0;
    Ticks to = 0;
    EventPlace resumed;
    std::uint64_t opened = 0;

    EventPlace suspended;
    /// How many calls of earlier stays it left.
    std::uint64_t left = 0;
    bool was_nested = false;
    bool completes = false;
    OpenCall call;

    [[nodiscard]] auto turn() const { return std::tie(process, task, from, to, resumed, opened); }
    friend bool operator<(const Stay& a, const Stay& b) { return a.turn() < b.turn(); }
};

/// A thread alone cannot tell which calls a task brings along, so it notes only what each stay adds and takes away.
class StayFinder final : public Observer {
public:
    StayFinder(const Survey& survey, parallel::Shuffle<Stay>& stays)
        : survey_(survey), stays_(stays), tasks_(survey.contexts), own_(survey.contexts) {}

    void event(Event& event, const EventPlace& place) override {
        metrics_ = before_.pass(survey_.metrics, event);
        if (CallStack::changes_task(event.type)) {
            change_task(event, place);
        } else if (stay_) {
            is_presumed_ = is_presumed_ && !enters(event) && !leaves(event);
            own_.add(event, place, listener_);
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        if (before_.any()) {
            Observer::run(run, place);
        } else if (stay_) {
            metrics_ = 0;
            is_presumed_ = false;
            own_.add(run, place, listener_);
        }
    }
    void end(const EventPlace& place) override {
        end_stay(std::max(own_.now(), tasks_.now()), place, true);
        tasks_.finish(deaf_);
    }

private:
    struct Listener : CallListener {
        void opened(OpenCall& call) const { call.metrics = finder.metrics_; }
        void stray(Ref<Region> /*region*/, Ticks /*time*/) const { ++finder.stay_->left; }
        StayFinder& finder;
    };

    void change_task(const Event& event, const EventPlace& place) {
        tasks_.add(event, place, deaf_);
        const CallStack::RunningTask* running = tasks_.tasks().empty() ? nullptr : &tasks_.tasks().back();
        if (stay_ && !is_presumed_ && running != nullptr && running->id == stay_->task) {
            return;
        }
        end_stay(event.time, place, stay_ && TaskId::of(event) == stay_->task);
        if (running != nullptr) {
            stay_ = Stay{survey_.process_of(place.on()).group, running->id, event.time, 0, place};
            stay_->was_nested = running->position != place.position;
            is_presumed_ = running->id != TaskId::of(event);
        }
    }

    void end_stay(Ticks time, const EventPlace& place, bool completes) {
        if (stay_ && !is_presumed_ && (!completes || stay_->left != 0)) {
            const int rank = survey_.world.owner_of(stay_->process.id + stay_->task.number);
            stay_->to = time;
            stay_->suspended = place;
            stay_->completes = completes;
            stays_.add(rank, *stay_);
            for (const OpenCall& call : own_.calls().first(completes ? 0 : own_.depth())) {
                ++stay_->opened;
                stay_->call = call;
                stays_.add(rank, *stay_);
            }
        }
        stay_.reset();
        own_.finish(deaf_);
    }

    const Survey& survey_;
    parallel::Shuffle<Stay>& stays_;
    CallStack tasks_; // sees no calls
    CallStack own_;   // sees only the calls of one stay
    CallListener deaf_;
    Listener listener_{{}, *this};
    std::optional<Stay> stay_;
    /// The stay is of the task beneath one that has completed, which may have moved to another thread meanwhile.
    bool is_presumed_ = false;
    MetricsBefore before_;
    std::uint16_t metrics_ = 0;
};

} // namespace
} // namespace pauses

void find_task_pauses(Survey& survey, const std::function<void(const TaskPause&)>& visit) {
    using pauses::Stay;
    if (!survey.may_have_tasks) {
        return;
    }
    parallel::Shuffle<Stay> stays(survey.world);
    pauses::StayFinder finder(survey, stays);
    survey.read_flat({&finder});
    stays.deliver();

    bool found = false;
    Stay latest;
    std::vector<OpenCall> calls;
    while (const auto stay = stays.next()) {
        if (stay->opened != 0) {
            calls.push_back(stay->call);
            continue;
        }
        if (latest.completes || latest.process != stay->process || latest.task != stay->task) {
            calls.clear();
        }
        if (!calls.empty()) {
            found = true;
            visit({latest.suspended, stay->resumed, latest.to, stay->from,
                   stay->was_nested && latest.suspended.location == stay->resumed.location, calls});
        }
        calls.resize(calls.size() - std::min<std::uint64_t>(calls.size(), stay->left));
        latest = *stay;
        survey.world.poll();
    }
    survey.may_have_tasks = survey.world.any(found);
}

} // namespace froom::analysis
