#pragma once

#include "analysis/communicators.hpp"
#include "analysis/survey.hpp"
#include "analysis/sync/operation.hpp"

namespace froom::analysis {

/// Pairs events across locations, as MPI does. The n-th send matches the n-th receive of one communicator, sender,
/// receiver and tag, in the order of their posting. The n-th collective or team of each member of a communicator is one
/// instance. The work is divided among the ranks and spills, so memory does not grow with the events.
///
/// An observer feeds it, so that one reading serves several analyses.
class Sync {
public:
    /// All three must outlive this.
    Sync(const Survey& survey, const Communicators& communicators, SyncListener& listener);
    Sync(const Sync&) = delete;
    Sync& operator=(const Sync&) = delete;
    ~Sync();

    /// Whether `add` has any use for events of this type.
    static constexpr bool wants(EventType type) {
        using enum EventType;
        return (type >= MpiSend && type <= OmpJoin) || type == RmaCollectiveBegin || type == RmaCollectiveEnd ||
               (type >= ThreadFork && type <= ThreadTeamEnd) || type == NonBlockingCollectiveRequest ||
               type == NonBlockingCollectiveComplete || (type >= MpiProbe && type <= MpiImrecv);
    }

    void begin(const Stream& stream);
    void add(const Event& event, const End& end);
    /// Adds a part of the innermost team's next barrier, if the location is in a team.
    void add_thread_barrier(const End& enter, const End& leave);
    /// Adds a process's call of MPI_Finalize. Those of one `run` are one instance.
    void add_finalize(std::uint32_t run, const End& enter, const End& leave);
    void end();

    /// Collective, once, after the last location: tells the listener all that it has not been told.
    void finish();

private:
    class State;
    std::unique_ptr<State> state_;
};

/// Feeds a Sync, for those who need nothing else of the events. An end's mark is the id of the region around it.
class SyncObserver final : public StackObserver<SyncObserver> {
public:
    SyncObserver(const Survey& survey, Sync& sync) : StackObserver(survey), sync_(sync) {}

    void begin(const Stream& stream) override { sync_.begin(stream); }
    void event(Event& event, const EventPlace& place) override;
    void end(const EventPlace& place) override;

private:
    Sync& sync_;
};

} // namespace froom::analysis
