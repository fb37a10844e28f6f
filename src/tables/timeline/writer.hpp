#pragma once

// What a timeline viewer is given. Texts are ids in `Timeline::texts`.

#include "model/stream.hpp"
#include "model/strings.hpp"

namespace froom::tables {

/// Positions in the definitions. Locations without a group share the process after the last.
struct Track {
    std::uint32_t location = 0;
    std::uint32_t process = 0;
};

struct Argument {
    Ref<String> name;
    /// A number or a text.
    Value value;
    /// The text is a JSON value, such as a tensor's shape.
    bool is_json = false;
};

/// One end of an arrow. No arrow ends before it starts, by time and then by the order of writing.
struct Arrow {
    std::uint64_t id = 0;
    bool starts = false;
};

struct Slice {
    Ticks start = 0;
    /// Of a call, only if `Timeline::Wanted::ends` is set.
    Ticks end = 0;
    Ref<String> name, category;
    std::vector<Argument> arguments;
    std::vector<Arrow> arrows;
};

struct RegionLabel {
    Ref<String> name, category;
};

/// Enters and Leaves in a row, whose calls have no arguments and no arrows.
struct PlainCalls {
    std::span<const RegionEvent> events;
    /// Of the calls that are entered, if `Timeline::Wanted::ends` is set.
    std::span<const Ticks> ends;
    /// By region, and last for UNDEFINED.
    std::span<const RegionLabel> labels;

    [[nodiscard]] std::size_t label_of(const RegionEvent& event) const {
        return std::min<std::size_t>(event.region, labels.size() - 1);
    }
};

/// Is given one location after another, each in the order of its time.
class TimelineWriter : public Interface {
public:
    virtual void begin(Track track) = 0;
    virtual void enter(const Slice& call) = 0;
    virtual void leave(Ticks time) = 0;
    /// Writes the same as `enter` and `leave` would, but faster.
    virtual void run(const PlainCalls& calls) = 0;
    /// A slice without length, which may lie on another track.
    virtual void mark(Track track, const Slice& mark) = 0;
    /// Repeats an arrow of the call just entered, with the arguments of its event.
    virtual void describe_arrow(const Slice& end) = 0;
    /// `metric` is a row of the table `metrics`.
    virtual void sample(Ticks time, std::uint64_t metric, Ref<String> name, double value) = 0;
    virtual void end(const std::string& label) = 0;
};

} // namespace froom::tables
