#pragma once

// The calls that loops are made of, as they are read from the events.

#include "analysis/survey.hpp"
#include "io/scratch.hpp"

#include <otf2/OTF2_Events.h>

#include <unordered_map>

namespace froom::analysis::loops {

struct CallName {
    enum class Sort : std::uint8_t {
        other,
        posts, ///< starts a request
        waits,
        polls,  ///< may complete requests, and is repeated until it does
        region, ///< was asked for, and may have calls within
    };
    /// MPI's calls are spelled as in C.
    std::string text;
    Sort sort = Sort::other;
    FROOM_FIELDS(text, sort)

    /// Without "MPI_".
    [[nodiscard]] std::string_view brief() const {
        return std::string_view(text).substr(text.starts_with("MPI_") ? 4 : 0);
    }
};

/// Which regions are calls of the model: those of MPI and of the libraries of collectives, steps, and those asked for.
struct Vocabulary {
    Vocabulary() = default;
    Vocabulary(const Definitions& definitions, const std::vector<std::string>& globs, Findings& findings);

    std::vector<CallName> names;
    /// By region; `undefined32` for one that is left out.
    std::vector<std::uint32_t> name_of_region;
    /// By communicator: whether it only carries a log's flows.
    std::vector<std::uint8_t> is_flow;
    /// EZTrace counts a collective's bytes once and not for each member, and leaves out many records.
    bool is_eztrace = false;
    FROOM_FIELDS(names, name_of_region, is_flow, is_eztrace)
};

/// A call with at most one send and one receive, or one collective operation. One that has more, as MPI_Startall may,
/// is logged as several. Polls in a row are logged as one call for each name.
struct LoggedCall {
    Ticks entered = 0;
    Ticks left = 0;
    /// The time since the logged call before it began or ended.
    Ticks gap = 0;
    /// The time between its polls that was too long for mere waiting.
    Ticks work = 0;
    /// Of its Enter in the stream.
    std::uint64_t position = 0;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    /// For a request: how many calls later it completes.
    std::uint32_t completion = undefined32;
    /// How many events lie in the gap.
    std::uint32_t gap_events = 0;
    std::uint32_t name = 0;
    std::uint32_t repeats = 1;
    std::uint32_t comm = undefined32;
    /// Ranks of the communicator. A collective has its root in `to`.
    std::uint32_t to = undefined32;
    std::uint32_t from = undefined32;
    std::uint32_t send_tag = 0;
    std::uint32_t receive_tag = 0;
    /// The requests and regions that are open when it begins.
    std::uint16_t open = 0;
    OTF2_CollectiveOp op = 0;
    bool sends : 1 = false;
    bool receives : 1 = false;
    bool is_collective : 1 = false;
    bool is_request : 1 = false;
    bool is_cancelled : 1 = false;
    /// It has events of one-sided communication.
    bool is_one_sided : 1 = false;

    [[nodiscard]] bool communicates() const { return sends || receives || is_collective; }
    [[nodiscard]] Ticks gap_begin() const { return entered - gap; }
};

/// The calls of one location in a shared store. One more follows the last, and stands for the location's end.
struct CallLog {
    Ref<Location> location;
    io::ScratchArray<LoggedCall>* store = nullptr;
    std::uint64_t first = 0;
    std::uint64_t size = 0;
    Span span;
    /// Whether any request is seen to complete.
    bool has_completions = false;

    LoggedCall operator[](std::uint64_t at) const { return store->get(first + at); }
    void set(std::uint64_t at, const LoggedCall& call) const { store->set(first + at, call); }
};

/// Logs the locations for which `wanted` holds. A request's peer and size go to the call that posts it.
class CallLogger final : public StackObserver<CallLogger> {
public:
    CallLogger(const Survey& survey, const Vocabulary& vocabulary, io::ScratchArray<LoggedCall>& store,
               std::function<bool(Ref<Location>)> wanted);

    void begin(const Stream& stream) override;
    void event(Event& event, const EventPlace& place) override;
    void run(std::span<const RegionEvent> run, const EventPlace& place) override;
    [[nodiscard]] bool satisfied() const override { return !is_wanted_; }
    void end(const EventPlace& place) override;

    void opened(OpenCall& call);
    void closed(const OpenCall& call, Ticks end, Ending ending);

    /// Those with a call.
    std::vector<CallLog> logs;

private:
    void start(std::uint32_t name, Ticks time);
    void finish(Ticks time);
    void record(const Event& event);
    /// The current call, or a new one like it if that has no room for the event.
    LoggedCall& room_for(bool sends, bool receives, const Event& event);
    void post(std::uint64_t key, std::unordered_map<std::uint64_t, std::uint64_t>& open);
    void complete(const Event& event, std::uint64_t key, std::unordered_map<std::uint64_t, std::uint64_t>& open);

    const Vocabulary& vocabulary_;
    std::function<bool(Ref<Location>)> wanted_;
    bool is_wanted_ = false;
    CallLog log_;
    std::uint64_t position_ = 0;
    /// When a logged call last began or ended, and the position after that.
    Ticks latest_edge_ = 0;
    std::uint64_t gap_position_ = 0;
    /// The call of a library that is open, and where it goes.
    std::optional<LoggedCall> current_;
    std::uint64_t index_ = 0;
    std::size_t open_regions_ = 0;
    std::size_t posts_since_wait_ = 0;
    /// The name and index of the polls since the last other call.
    std::vector<std::pair<std::uint32_t, std::uint64_t>> polls_;
    std::unordered_map<std::uint64_t, std::uint64_t> requests_;
    std::unordered_map<std::uint64_t, std::uint64_t> messages_;
    Ticks longest_spin_;
};

} // namespace froom::analysis::loops
