#pragma once

// One reading of each location, for any number of observers.

#include "analysis/context.hpp"
#include "model/call_stack.hpp"
#include "model/metric_modes.hpp"
#include "parallel/ask_root.hpp"

namespace froom {
class Damage;
}

namespace froom::analysis {

/// Sees the events of one location after another.
class Observer : public Interface {
public:
    virtual void begin(const Stream& /*stream*/) {}
    /// The event must stay as it is, but may be handed to those who take no constant one.
    virtual void event(Event& event, const EventPlace& place) = 0;
    /// The same as `event` for each event of a run, of which the first is at `place`. Override it for speed.
    virtual void run(std::span<const RegionEvent> run, const EventPlace& place);
    virtual void migrate(const Migration& /*migration*/) {}
    /// One that says so after `begin` gets no events of the location. Once all do, the rest may be passed over.
    [[nodiscard]] virtual bool satisfied() const { return false; }
    /// `place` is that after the last event.
    virtual void end(const EventPlace& /*place*/) {}
};

class Survey {
public:
    /// Collective. The trace must outlive this, and may gain stages between readings.
    Survey(parallel::World& ranks, const Trace& surveyed);

    /// Collective: reads this rank's streams by ascending location. Returns what the streams had to say.
    Findings read(const std::vector<Observer*>& observers);
    /// The same without the migrations of untied tasks, which cost a reading of their own where there may be tasks.
    /// Not collective.
    Findings read_flat(const std::vector<Observer*>& observers);

    /// Collective: for each of this rank's streams, what `of(location)` gives on the root.
    template <class Of>
    auto by_stream(Of of) const {
        std::set<Ref<Location>> own;
        for (const Stream& stream : trace.streams) {
            own.insert(own.end(), stream.location);
        }
        return parallel::ask_root(world, own, of);
    }

    /// The process of one of this rank's locations.
    struct Process {
        Ref<LocationGroup> group;
        /// Whether other locations of it may hold more than metrics.
        bool has_threads = false;
        FROOM_FIELDS(group, has_threads)
    };
    [[nodiscard]] Process process_of(Ref<Location> location) const { return processes_.at(location); }

    parallel::World& world;
    const Trace& trace;
    ContextTree contexts;
    MetricModes metrics;
    /// By the definitions at first, and false once a reading has shown that no call waits for its task.
    bool may_have_tasks;
    /// If set, a location that cannot be read ends there, and this is told in place of an error.
    std::function<void(const Stream&, const Damage&)> on_damage;

private:
    class Reading;
    std::map<Ref<Location>, Process> processes_;
};

/// An observer that follows the calls. `Derived` is the listener of its stack, and overrides `event`, `run` or `end`
/// around the ones here for anything else.
template <class Derived>
class StackObserver : public Observer, public CallListener {
public:
    explicit StackObserver(const Survey& survey) : stack(survey.contexts) {}

    void event(Event& event, const EventPlace& place) override { stack.add(event, place, listener()); }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override { stack.add(run, place, listener()); }
    void migrate(const Migration& migration) override { stack.migrate(migration); }
    void end(const EventPlace& /*place*/) override { stack.finish(listener()); }

protected:
    /// A faster `run`, for a listener that has next to nothing to do for most calls. `quick(event, innermost, elapsed,
    /// mark)` stands in for `ran`, `opened` and `closed`. Where it returns false, `slow(run, place)` gets that one
    /// event.
    template <class Quick, class Slow>
    void skim(std::span<const RegionEvent> run, const EventPlace& place, Quick quick, Slow slow) {
        for (std::size_t done = 0; done < run.size(); ++done) {
            Ticks since = stack.accounted();
            done += stack.add_while_nested(
                run.subspan(done), place.at(place.position + done),
                [&](const RegionEvent& event, std::size_t /*at*/, const OpenCall& innermost, std::uint64_t& mark) {
                    const Ticks from = std::exchange(since, event.time);
                    return from <= event.time && quick(event, innermost, event.time - from, mark);
                });
            if (done < run.size()) {
                slow(run.subspan(done, 1), place.at(place.position + done));
            }
        }
    }
    template <class Quick>
    void skim(std::span<const RegionEvent> run, const EventPlace& place, Quick quick) {
        skim(
            run, place, quick, [this](auto one, const EventPlace& at) __attribute__((noinline)) {
                stack.add(one, at, listener());
            });
    }

    CallStack stack;

private:
    Derived& listener() { return static_cast<Derived&>(*this); }
};

/// Warns of the Enters and Leaves that do not pair up, for those who go by calls.
class CallFlaws {
public:
    void closed(Ending ending) { ++endings_[static_cast<std::size_t>(ending)]; }
    void stray() { ++strays_; }
    /// Starts to count anew.
    void report(Findings& findings, const std::string& subject);

private:
    std::array<std::uint64_t, 4> endings_{};
    std::uint64_t strays_ = 0;
};

} // namespace froom::analysis
