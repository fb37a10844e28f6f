#pragma once

#include "analysis/diagnosis/cue.hpp"

namespace froom::analysis::diagnosing {

/// No record says what a host waits for. It is taken to be the last kernel, copy or fill of its process that ends
/// during the call. Likewise, a stream that starts just after another has ended has waited for that.
class DeviceWaits {
public:
    DeviceWaits(const Setting& setting, Cues& cues)
        : setting_(setting), cues_(cues), moment_(setting.rate / 10'000), ends_(setting.world) {}

    /// For a call of a GPU's API.
    void add_on_host(const Seat& seat, std::uint32_t location, RegionKind kind, Span call) {
        // A copy may block or not, and one that returns at once meets the end of a kernel only by chance.
        if (kind.activity == Activity::synchronisation) {
            add({seat.process, call.last, Side::syncs, location, call.first});
        } else if (kind.activity == Activity::communication && call.length() >= moment_) {
            add({seat.process, call.last, Side::copies, location, call.first});
        }
    }

    /// For the time between two calls of a thread that only serves its master, as PyTorch's for the backward pass.
    void add_pause(const Seat& seat, std::uint32_t location, Span pause) {
        if (pause.length() >= 10 * moment_ && seat.master != location && seat.master != undefined32) {
            cues_.wait(Cue::Type::idles, {}, location, pause, seat.master, {});
        }
    }

    /// For a kernel, copy or fill.
    void add_on_stream(const Seat& seat, std::uint32_t location, Span call, Ticks idle_since, bool has_launch) {
        add({seat.process, call.last, Side::ends, location});
        if (const Span idle{idle_since, call.first}; idle.length() >= moment_) {
            add({seat.process, call.first, Side::starts, location, idle_since, has_launch ? undefined32 : seat.master});
        }
    }

    /// Collective, once.
    void finish() {
        ends_.deliver();
        std::optional<Edge> ended;
        // By stream, since when the device has worked on without a pause.
        std::map<std::uint32_t, Ticks> woke;
        while (const auto next = ends_.next()) {
            const bool has_cause = ended && ended->process == next->process && ended->time > next->since;
            if (next->side == Side::ends) {
                ended = next;
            } else if (next->side != Side::starts && has_cause) {
                // A copy that keeps the device idle at first is busy with something else, such as its start-up.
                const Ticks start = std::max(next->since, next->side == Side::copies ? woke[ended->location] : 0);
                cues_.wait(Cue::Type::waits, WaitKind::device, next->location,
                           {std::min(start, ended->time), ended->time}, ended->location, {});
            } else if (next->side == Side::starts && has_cause && next->time - ended->time < moment_) {
                woke[next->location] = woke[ended->location];
                cues_.wait(Cue::Type::idles, {}, next->location, {next->since, ended->time}, ended->location, {});
            } else if (next->side == Side::starts) {
                woke[next->location] = next->time;
                if (next->launcher != undefined32) {
                    cues_.wait(Cue::Type::idles, {}, next->location, {next->since, next->time}, next->launcher, {});
                }
            }
        }
    }

private:
    enum class Side : std::uint8_t { ends, starts, syncs, copies };
    struct Edge {
        std::uint32_t process = 0;
        Ticks time = 0;
        Side side{};
        std::uint32_t location = 0;
        /// Since when it may have waited.
        Ticks since = 0;
        /// The thread that stands for a launch that was not recorded.
        std::uint32_t launcher = undefined32;

        friend auto operator<=>(const Edge&, const Edge&) = default;
    };

    void add(const Edge& edge) { ends_.add(setting_.world.owner_of(edge.process), edge); }

    const Setting& setting_;
    Cues& cues_;
    /// 100 microseconds.
    Ticks moment_;
    parallel::Shuffle<Edge> ends_;
};

} // namespace froom::analysis::diagnosing
