#include "analysis/survey.hpp"

#include "analysis/notes.hpp"
#include "analysis/sync/task_pauses.hpp"
#include "model/error.hpp"

namespace froom::analysis {
namespace {

bool defines_tasking(const Definitions& definitions) {
    const auto has_tasks = [](OTF2_Paradigm paradigm) {
        return paradigm == OTF2_PARADIGM_OPENMP || paradigm == OTF2_PARADIGM_OMPSS || paradigm == OTF2_PARADIGM_MTAPI;
    };
    return std::any_of(definitions.groups.begin(), definitions.groups.end(),
                       [&](const Group& group) { return has_tasks(group.paradigm); }) ||
           std::any_of(definitions.regions.begin(), definitions.regions.end(), [&](const Region& region) {
               return has_tasks(region.paradigm) || region.role == OTF2_REGION_ROLE_TASK_UNTIED;
           });
}

} // namespace

void Observer::run(std::span<const RegionEvent> run, const EventPlace& place) {
    std::uint64_t position = place.position;
    for_each_event(run, [&](Event& one) { event(one, place.at(position++)); });
}

class Survey::Reading final : public EventSink {
public:
    Reading(const Survey& survey, const std::vector<Observer*>& observers) : survey_(survey), observers_(observers) {}

    Findings read_all(const Notes<Migration>* migrations) {
        Pass pass = survey_.world.pass();
        for (const Stream& stream : survey_.trace.streams) {
            place_ = {static_cast<std::uint32_t>(stream.location.id), survey_.world.rank(), 0};
            migrations_ = migrations != nullptr ? migrations->of(stream.location) : Notes<Migration>::Cursor();
            tell(observers_, &Observer::begin, stream);
            listening_.clear();
            std::copy_if(observers_.begin(), observers_.end(), std::back_inserter(listening_),
                         [](const Observer* one) { return !one->satisfied(); });
            try {
                if (!listening_.empty()) {
                    stream.events->read(*this, pass);
                }
            } catch (const Damage& damage) {
                if (!survey_.on_damage) {
                    throw;
                }
                survey_.on_damage(stream, damage);
            }
            tell(observers_, &Observer::end, place_);
            pass.advance(0);
        }
        return std::move(pass.findings);
    }

    void put(Event& event) override {
        while (migrations_.position() == place_.position) {
            tell(listening_, &Observer::migrate, migrations_.take());
        }
        tell(listening_, &Observer::event, event, place_);
        ++place_.position;
    }
    void put_run(std::span<RegionEvent> run) override {
        tell(listening_, &Observer::run, run, place_);
        place_.position += run.size();
    }
    [[nodiscard]] bool satisfied() const override {
        return std::all_of(observers_.begin(), observers_.end(), [](const Observer* one) { return one->satisfied(); });
    }

private:
    template <class Member, class... Arguments>
    [[gnu::always_inline]] static inline void tell(const std::vector<Observer*>& observers, Member member,
                                                   Arguments&&... arguments) {
        for (Observer* observer : observers) {
            (observer->*member)(arguments...);
        }
    }

    const Survey& survey_;
    const std::vector<Observer*>& observers_;
    std::vector<Observer*> listening_;
    EventPlace place_;
    Notes<Migration>::Cursor migrations_;
};

Survey::Survey(parallel::World& ranks, const Trace& surveyed)
    : world(ranks), trace(surveyed), contexts(world.broadcast(ContextTree(trace.definitions))),
      metrics(world.broadcast(MetricModes(trace.definitions))),
      may_have_tasks(world.any(defines_tasking(trace.definitions))) {
    const Table<Location>& locations = trace.definitions.locations;
    std::vector<std::uint32_t> threads(trace.definitions.location_groups.size());
    for (const Location& location : locations) {
        if (location.group.defined() && location.type != OTF2_LOCATION_TYPE_METRIC) {
            ++threads[location.group.id];
        }
    }
    processes_ = by_stream([&](Ref<Location> location) {
        const Ref<LocationGroup> group = locations[location].group;
        return Process{group, group.defined() && threads[group.id] > 1};
    });
}

Findings Survey::read(const std::vector<Observer*>& observers) {
    const bool has_threads =
        std::any_of(processes_.begin(), processes_.end(), [](const auto& entry) { return entry.second.has_threads; });
    if (!may_have_tasks || !world.any(has_threads)) {
        return read_flat(observers);
    }
    Notes<Migration> migrations(world);
    find_task_pauses(*this, [&](const TaskPause& pause) {
        if (pause.suspended.location != pause.resumed.location) {
            migrations.add({pause.suspended, 0, {}});
            for (std::size_t depth = 0; depth < pause.calls.size(); ++depth) {
                migrations.add({pause.resumed, depth + 1, pause.calls[depth]});
            }
        }
    });
    migrations.deliver();
    return Reading(*this, observers).read_all(&migrations);
}

Findings Survey::read_flat(const std::vector<Observer*>& observers) {
    return Reading(*this, observers).read_all(nullptr);
}

void CallFlaws::report(Findings& findings, const std::string& subject) {
    const auto endings = std::exchange(endings_, {});
    findings.count(Severity::warning, subject, "Leave events of a region that is not open, ignored",
                   std::exchange(strays_, 0));
    findings.count(Severity::warning, subject, "calls without a Leave, ended with their caller",
                   endings[static_cast<std::size_t>(Ending::cut_short)]);
    findings.count(Severity::warning, subject, "calls left open, ended at their location's last event",
                   endings[static_cast<std::size_t>(Ending::left_open)]);
}

} // namespace froom::analysis
