#pragma once

#include "analysis/diagnosis/cue.hpp"

namespace froom::analysis::diagnosing {

/// No record says what a host waits for. It is taken to be the last kernel, copy or fill of its process that ends
/// during the call. Likewise, a stream that starts just after another has ended has waited for that.
class DeviceWaits {
public:
    DeviceWaits(const Setting& setting, Cues& cues)
        : setting_(setting), cues_(cues), moment_(setting.rate / 10'000), ends_(setting.world, std::size_t{4} << 20U) {}

    /// For a call of a GPU's API.
    void add_on_host(const Seat& seat, std::uint32_t location, RegionKind kind, Span call) {
        // A copy may block or not, and one that returns at once meets the end of a kernel only by chance.
        if (kind.activity == Activity::synchronisation ||
            (kind.activity == Activity::communication && call.length() >= moment_)) {
            add({seat.process, call.last, Side::host, location, call.first});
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
        while (const auto next = ends_.next()) {
            const bool has_cause = ended && ended->process == next->process && ended->time > next->since;
            if (next->side == Side::ends) {
                ended = next;
            } else if (has_cause && (next->side == Side::host || next->time - ended->time < moment_)) {
                cues_.wait(next->side == Side::host ? Cue::Type::waits : Cue::Type::idles, WaitKind::device,
                           next->location, {next->since, ended->time}, ended->location, {});
            } else if (next->launcher != undefined32) {
                cues_.wait(Cue::Type::idles, {}, next->location, {next->since, next->time}, next->launcher, {});
            }
        }
    }

private:
    enum class Side : std::uint8_t { ends, starts, host };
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
