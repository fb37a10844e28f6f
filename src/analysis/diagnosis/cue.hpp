#pragma once

#include "analysis/diagnosis/setting.hpp"
#include "analysis/notes.hpp"

namespace froom::analysis::diagnosing {

/// What the second reading must know at some time of a location. Each cue cuts the location's profile there.
struct Cue {
    /// Two locations meet when a wait of one for the other ends. Blame compares them from their last meeting on.
    enum class Type : std::uint8_t {
        cuts,
        meets_other,
        meets_comm, ///< `other` is the number of its members
        meets_all,
        waits,
        idles,            ///< no waiting that counts, but blame and the critical path pass through
        waits_for_master, ///< the wait counts here, and the master's cue has its cause
        masters_wait,     ///< a stream or helper of this thread waits until `end`, and is done at `done`
    };

    /// Its position is the time.
    EventPlace place;
    Type type{};
    WaitKind kind{};
    /// The partner or the cause.
    std::uint32_t other = undefined32;
    Ref<Comm> comm;
    /// Of a master's wait, the helper and the helper's cause.
    std::uint32_t helper = undefined32;
    std::uint32_t helpers_cause = undefined32;
    /// How long the waiter and the cause had been in their calls when a collective began.
    std::uint32_t lead_in = 0;
    std::uint32_t causes_lead_in = 0;
    Ticks end = 0;
    Ticks done = 0;

    [[nodiscard]] Ticks time() const { return place.position; }
    friend bool operator<(const Cue& a, const Cue& b) {
        if (a.place.location != b.place.location) {
            return a.place.location < b.place.location;
        }
        return a.time() != b.time() ? a.time() < b.time() : a.precedes_at_one_time(b);
    }
    /// Apart, so that the usual comparison is small enough to be inlined.
    [[nodiscard, gnu::noinline]] bool precedes_at_one_time(const Cue& b) const {
        return std::tie(type, end, kind, other, comm, helper) <
               std::tie(b.type, b.end, b.kind, b.other, b.comm, b.helper);
    }
};

class Cues : public Mail<Cue> {
public:
    explicit Cues(const Setting& setting) : Mail(setting.world), setting_(setting) {}

    void mark(std::uint32_t location, Ticks time, Cue::Type type = Cue::Type::cuts) {
        add({setting_.place(location, time), type});
    }
    /// Tells both of them.
    void wait(Cue::Type type, WaitKind kind, std::uint32_t waiter, Span when, std::uint32_t cause, Ref<Comm> comm) {
        add({setting_.place(waiter, when.first), type, kind, cause, comm, undefined32, undefined32, 0, 0, when.last});
        if (cause != undefined32) {
            add({setting_.place(cause, when.last), Cue::Type::meets_other, {}, waiter});
        }
    }

private:
    const Setting& setting_;
};

} // namespace froom::analysis::diagnosing
