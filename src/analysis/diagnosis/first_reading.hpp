#pragma once

#include "analysis/diagnosis/setting.hpp"
#include "analysis/sync/sync.hpp"
#include "io/scratch.hpp"

namespace froom::analysis::diagnosing {

class DeviceWaits;

/// How the call around an event may wait for the event's partner.
enum class Stance : std::uint8_t {
    waits,
    never,
    buffered,   ///< a send that never waits, not even where it completes
    idle,       ///< the location had nothing to do since `End::entered`
    for_master, ///< a stream or a helper thread does a collective for its process
};

/// What an End carries. The amount is the location's time outside MPI so far. On a flow it is the process, and where a
/// blocking collective ends, the waiting of unknown cause since the collective before.
struct Mark {
    Stance stance{};
    std::uint64_t amount = 0;

    static Mark of(const End& end) { return {static_cast<Stance>(end.mark & 7U), end.mark >> 3U}; }
    [[nodiscard]] std::uint64_t packed() const { return amount << 3U | static_cast<std::uint64_t>(stance); }
};

/// A call that may wait for messages. An End knows when its call began, but not when it ended.
struct BlockingCall {
    /// Of its first such event. All up to the next call's are its own.
    std::uint64_t position = 0;
    Ticks entered = 0;
    Ticks left = 0;
    /// `undefined64` for a Wait or Sendrecv in which the tracer recorded nothing.
    Ticks outside_mpi = 0;
};

struct Milestone {
    Ticks time = undefined64;
    Ticks outside_mpi = 0;

    [[nodiscard]] bool reached() const { return time != undefined64; }
};

struct LocationFacts {
    Ref<Location> location;
    Span span;
    Milestone init_enter, init_leave, finalize_enter;
    Ticks outside_mpi = 0;
    /// Its stretch of `FirstReading::calls`.
    std::uint64_t first_call = 0, end_call = 0;
    bool has_calls = false;
    bool in_team = false;
    /// It starts requests and none is ever seen to complete, or its Sendrecvs hold no messages.
    bool lacks_completions = false;
};

/// Feeds the pairing with all that a location may wait for.
class FirstReading final : public StackObserver<FirstReading> {
public:
    FirstReading(const Survey& survey, const Setting& setting, Sync& sync, DeviceWaits& devices)
        : StackObserver(survey), setting_(setting), sync_(sync), devices_(devices) {}

    void begin(const Stream& stream) override;
    void event(Event& event, const EventPlace& place) override;
    void run(std::span<const RegionEvent> run, const EventPlace& place) override;
    [[nodiscard]] bool satisfied() const override { return !seat_.counts(); }
    void end(const EventPlace& place) override;

    void opened(OpenCall& call) {
        call.mark = (setting_[call.region].is_mpi() ? time_counts : 0) | (stack.depth() == 1 ? end_counts : 0);
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) {
        state_.in_mpi += setting_[call.region].is_mpi() ? to - from : 0;
    }
    void closed(const OpenCall& call, Ticks time, Ending ending) {
        if (stack.depth() == 1 || watches_all() || setting_[call.region].may_wait) {
            close(call, time, ending);
        }
    }

    /// Of this rank's locations.
    std::vector<LocationFacts> locations;
    io::ScratchArray<BlockingCall> calls;

private:
    /// The bits of a call's mark, which keep `run` from skimming over it.
    static constexpr std::uint64_t time_counts = 1;
    static constexpr std::uint64_t end_counts = 2;

    struct Unfinished {
        std::size_t depth = 0;
        std::uint64_t index = 0;
        BlockingCall call;
        bool is_flow = false;
    };
    struct State {
        Ticks in_mpi = 0;
        Ticks idle_since = 0;
        Ticks forked = undefined64;
        Ticks unexplained = 0;
        bool drives_gpu = false;
        bool has_launch = false;
        bool has_sendrecv = false;
        bool has_silent_sendrecv = false;
        bool has_posted = false;
        bool has_completed = false;
        /// The latest MPI_Probe, if the tracer did not say what it saw.
        std::optional<End> probe;
    };

    [[nodiscard]] bool watches_all() const { return seat_.role == LocationRole::stream || !unfinished_.empty(); }
    void close(const OpenCall& call, Ticks time, Ending ending);
    void feed(const Event& event, const EventPlace& place);
    End end_of_flow(const Event& event, const EventPlace& place);
    void feed_collective(const Event& event, End end);
    void remember_call(const End& end, bool is_flow);
    [[nodiscard]] bool hides_messages(Call call) const;
    [[nodiscard]] Ticks outside_mpi(Ticks time) const;

    const Setting& setting_;
    Sync& sync_;
    DeviceWaits& devices_;
    Seat seat_;
    LocationFacts facts_;
    State state_;
    std::vector<Unfinished> unfinished_;
};

} // namespace froom::analysis::diagnosing
