#pragma once

#include "analysis/notes.hpp"
#include "analysis/survey.hpp"
#include "tables/sample_reader.hpp"
#include "tables/timeline/terms.hpp"

namespace froom::tables {

/// Calls, messages and samples as the slices, arrows and counters of a viewer. A first reading learns what must be
/// known ahead of an event, and the second writes.
///
/// Viewers tie an arrow to slices, and Perfetto points it away from the slice that starts first, which is often the
/// waiting receive. So each end gets a mark at its own time. Only a log's flow that starts or ends with a call, as a
/// kernel's does, is tied to that call.
class Timeline {
public:
    struct Wanted {
        bool calls = true, messages = true, samples = true;
        /// Whether a call's end must be known at its start.
        bool ends = false;
    };
    struct Counts {
        std::uint64_t calls = 0, messages = 0, samples = 0;
    };

    /// Collective. All must outlive this.
    Timeline(Context context, const Trace& trace, const Catalog& catalog, Wanted wanted);

    /// The time of the first event, if there is one.
    [[nodiscard]] std::optional<Ticks> origin() const { return origin_; }
    [[nodiscard]] const Strings& texts() const { return terms_.texts; }
    /// Collective, once: writes this rank's locations. Returns the counts of all ranks.
    Counts write(TimelineWriter& writer);

private:
    class Preview;
    class Writing;

    /// On the Enter of a call: an arrow, if that has an id, or else an attribute of its Leave.
    struct CallNote {
        EventPlace place;
        std::uint64_t order = 0;
        Arrow arrow;
        AttributeValue attribute;

        bool operator<(const CallNote& other) const {
            return std::tie(place, order) < std::tie(other.place, other.order);
        }
    };
    /// On the event of a send or a receive.
    struct MessageNote {
        EventPlace place;
        /// Without an id on a receive that is drawn at its send.
        Arrow arrow;
        std::uint64_t bytes = 0;
        Ref<Comm> comm;
        std::uint32_t tag = 0;
        bool is_tied_to_call = false;
        /// On a send: the receive is not later, so its end of the arrow is drawn from here.
        bool draws_receive = false;
        Track receiver;

        bool operator<(const MessageNote& other) const { return place < other.place; }
    };

    Context context_;
    Wanted wanted_;
    analysis::Survey survey_;
    std::map<Ref<Location>, std::uint32_t> processes_; // of this rank's locations
    SampleReader samples_;
    Terms terms_;
    analysis::Notes<CallNote> call_notes_;
    analysis::Notes<MessageNote> message_notes_;
    io::ScratchArray<Ticks> ends_; // of this rank's calls, in the order of their starts
    std::optional<Ticks> origin_;
    Counts counts_;
};

inline bool is_parameter(EventType type) {
    return type >= EventType::ParameterString && type <= EventType::ParameterUnsignedInt;
}

} // namespace froom::tables
