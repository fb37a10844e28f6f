#pragma once

#include "analysis/survey.hpp"
#include "analysis/sync/operation.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis {

/// Joins the events of each request. A request belongs to its process, so any thread may complete it; where threads use
/// one id at once, each keeps to its own.
///
/// Where a process has one thread, a small table does most of this as the events pass. The rest is sorted, so memory
/// stays fixed however many requests never complete.
class Requests {
public:
    enum class Verb : std::uint8_t {
        posts,
        tests,
        completes,
        completes_and_names, ///< the completion has the communicator and the peer
        relays,              ///< an MpiImrecvRequest, which hands a probe's message on to a request
    };
    using Resolved = std::function<void(const Operation&)>;

    Requests(parallel::World& world, SyncListener& listener, Resolved resolved);

    void begin(Ref<Location> location, Survey::Process process);
    /// `event` has all that the event says, and the event as both its ends.
    void add(Verb verb, const Operation& event);
    /// The same for the messages that a probe takes, which have ids of their own.
    void add_for_message(Verb verb, std::uint64_t message, const Operation& event);
    void end();

    /// Collective, once.
    void finish();

private:
    struct Record {
        std::uint64_t process = 0;
        std::uint64_t id = 0;
        /// It sorts by its `done`.
        Operation event;
        Verb verb{};

        friend bool operator<(const Record& a, const Record& b) {
            return std::tie(a.process, a.id, a.event.done.time, a.event.done.place) <
                   std::tie(b.process, b.id, b.event.done.time, b.event.done.place);
        }
    };
    struct Slot {
        Operation post;
        bool is_open = false;
        bool is_listed = false;
    };
    class Sweep;

    void defer(parallel::Shuffle<Record>& records, const Record& record);
    void join(const Operation& post, const Operation& event, Verb verb, std::uint64_t process);
    void leave_open(Operation post);
    void leave_unposted(const Record& record);

    parallel::World& world_;
    SyncListener& listener_;
    Resolved resolved_;
    std::uint64_t process_ = 0;
    bool has_threads_ = false;
    std::vector<Slot> slots_;
    std::vector<Slot*> listed_;
    parallel::Shuffle<Record> requests_;
    parallel::Shuffle<Record> messages_;
};

} // namespace froom::analysis
