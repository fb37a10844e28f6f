#pragma once

// A step of the caller's own, over the events of each location. docs/library.md has an example.

#include "froom/error.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

namespace froom {

namespace transform {

/// Nothing, a number, or the name of something. A name lives as long as the Handler.
using Value = std::variant<std::monostate, std::uint64_t, std::int64_t, double, std::string_view>;

/// The location whose events a Handler gets.
struct Location {
    std::string label; ///< of its input
    std::string group; ///< the process
    std::string name;
    std::uint64_t ticks_per_second = 0;
};

/// One event. A Handler may keep a copy, and emit it later.
class FROOM_API Event {
public:
    Event(const Event& other);
    Event& operator=(const Event& other);
    ~Event();

    /// OTF2's name for the record: "Enter", "Leave", "MpiSend", "Metric" and so on.
    [[nodiscard]] std::string_view type() const;

    /// In ticks of the trace's timer.
    [[nodiscard]] std::uint64_t time() const;
    void set_time(std::uint64_t time);

    /// The region of an Enter, a Leave or a calling context. Empty for other events.
    [[nodiscard]] std::string_view region() const;
    /// For an Enter or a Leave. A name that the trace lacks becomes a new user region.
    void set_region(std::string_view name);

    /// A field ("msg_length"), a value of a Metric, or an attribute, by its name. A reference gives a name.
    [[nodiscard]] Value get(std::string_view name) const;
    /// Replaces a number that `get` finds. Throws if there is none, or if the new one does not fit its type.
    void set(std::string_view name, const Value& number);

private:
    struct State;
    friend struct Access;
    Event();

    std::unique_ptr<State> state_;
};

/// Takes the location's new events. Their time must never step back.
class FROOM_API Output {
public:
    virtual void emit(const Event& event) = 0;
    /// A name that the trace lacks becomes a new user region.
    virtual void enter(std::uint64_t time, std::string_view region) = 0;
    virtual void leave(std::uint64_t time, std::string_view region) = 0;

protected:
    ~Output() = default;
};

/// Gets the events of one location in order. What it does not emit is dropped. An exception fails the job.
class FROOM_API Handler {
public:
    virtual ~Handler() = default;
    virtual void on_event(Event& event, Output& output) = 0;
    /// After the location's last event.
    virtual void on_end(Output& /*output*/) {}
};

} // namespace transform

struct Transform {
    /// What messages call this step.
    std::string name;
    /// Makes the Handler for one reading of one location, or null to leave the location as it is. Each location is
    /// read at least twice, on one rank, and every reading must emit the same events.
    std::function<std::unique_ptr<transform::Handler>(const transform::Location&)> start;
};

} // namespace froom
