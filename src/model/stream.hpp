#pragma once

#include "model/event.hpp"
#include "model/findings.hpp"

#include <functional>
#include <memory>
#include <span>

namespace froom {

/// A base for interfaces, which are used through references and never copied.
class Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

/// Takes the events of one location, in order.
class EventSink : public Interface {
public:
    /// The sink may change the event. It lives only for this call.
    virtual void put(Event& event) = 0;
    /// The same as `put` for each event of a run that is not empty. A sink overrides it only for speed.
    virtual void put_run(std::span<RegionEvent> run);
    /// Asked now and then: a source may stop early once this is true.
    [[nodiscard]] virtual bool satisfied() const { return false; }
    /// Asked as often: the position before which it needs no further event. A source that passes some over tells
    /// `resume_at` the position of the next.
    virtual std::uint64_t wanted_from() { return 0; }
    virtual void resume_at(std::uint64_t /*position*/) {}
};

/// Calls `visit(event)` for each event of a run.
template <class Visit>
void for_each_event(std::span<const RegionEvent> run, Visit&& visit) {
    Event event;
    for (const auto& [time, region, type] : run) {
        event.type = type;
        event.time = time;
        event.fields[0] = region;
        event.values.clear();
        event.attributes.clear();
        visit(event);
    }
}

/// A sink that hands events on to another.
class Stage : public EventSink {
public:
    /// Called after the last event, to hand on what is still held back.
    virtual void finish() {}
};

/// One reading of streams. A survey throws its findings away, so that what is dropped is counted once.
struct Pass {
    Findings findings;
    /// Told of the input bytes done, at least every few megabytes. It throws when the job is to stop.
    std::function<void(std::uint64_t)> advance = [](std::uint64_t) {};
};

/// How many events a stream has, and when.
struct Extent {
    std::uint64_t events = 0;
    Span span;

    void include(const Event& event) {
        ++events;
        span.include(event.time);
        if (event.type == EventType::BufferFlush) {
            span.include(event[Field::stop_time]);
        }
    }
    void include(const Extent& other) {
        events += other.events;
        span.include(other.span);
    }
};

struct StoredEvents;
struct Translation;

/// Gives the translation that takes the place of another.
using Retranslate = std::function<std::shared_ptr<const Translation>(const std::shared_ptr<const Translation>&)>;

/// The events of one location. They can be read any number of times, and their time never steps back.
class EventSource : public Interface {
public:
    virtual void read(EventSink& sink, Pass& pass) const = 0;
    /// Reads all events, unless the source knows better.
    [[nodiscard]] virtual Extent extent(Pass& pass) const;
    /// The time of the first event, if there is one.
    [[nodiscard]] virtual std::optional<Ticks> first_time(Pass& pass) const;

    /// Throws now, if it is cheap to find, the Damage that a long job would meet late.
    virtual void check_early() const {}
    /// The event file, if no more than a translation changes its events. They can then be copied or linked.
    [[nodiscard]] virtual const StoredEvents* stored() const { return nullptr; }
    /// The same events under another translation, which costs less than a stage. Null if the source does not end in
    /// one.
    [[nodiscard]] virtual std::shared_ptr<const EventSource> retranslated(const Retranslate& /*change*/) const {
        return nullptr;
    }
};

/// Calls `visit(event)` for each event.
template <class Visit>
void for_each_event(const EventSource& source, Pass& pass, Visit&& visit) {
    struct Sink final : EventSink {
        explicit Sink(Visit& function) : call(function) {}
        void put(Event& event) override { call(event); }
        void put_run(std::span<RegionEvent> run) override { for_each_event(run, call); }
        Visit& call;
    } sink(visit);
    source.read(sink, pass);
}

/// Makes the stage for one reading of a stream.
using MakeStage = std::function<std::unique_ptr<Stage>(EventSink& next, Findings& findings)>;

/// The events of `source` after they have passed a stage.
std::shared_ptr<const EventSource> through(std::shared_ptr<const EventSource> source, MakeStage make);

} // namespace froom
