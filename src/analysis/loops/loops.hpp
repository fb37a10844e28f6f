#pragma once

// The loops of a trace's runs. docs/loops.md has the rules.

#include "analysis/communicators.hpp"
#include "analysis/loops/rank_nest.hpp"
#include "analysis/loops/search.hpp"

namespace froom::analysis::loops {

/// What one thread of each rank of a run does.
struct Model {
    std::uint32_t run = 0;
    std::string run_name;
    /// 0 for the master threads; the other locations of a process count on.
    std::uint32_t thread = 0;
    /// Ascending.
    std::vector<std::uint32_t> ranks;
    /// The sum of the ranks' times from their first event to their last.
    Ticks time = 0;
    Nodes nodes;
    /// The position in `nodes` of the run's main loop. At most one model of a run has it.
    std::optional<std::size_t> main_loop;
};

/// Who a location is in its run.
struct Actor {
    std::uint32_t run = 0;
    std::uint32_t thread = 0;
    /// A run without ranks numbers its processes. `undefined32` for a location that is left out.
    std::uint32_t rank = undefined32;
};

/// One iteration of a run's main loop on one rank.
struct Iteration {
    Ref<Location> location;
    Actor actor;
    /// From 1.
    std::uint64_t number = 0;
    Ticks start = 0;
    Ticks end = 0;
    /// The positions in the stream between the calls before it and those after it.
    std::uint64_t first_event = 0;
    std::uint64_t end_event = 0;
};

struct Match {
    Ref<Location> location;
    Actor actor;
    /// The number of its first call on the location, from 1.
    std::uint64_t call = 0;
    Ticks start = 0;
    Ticks end = 0;
    std::uint32_t differences = 0;
};

struct Matches {
    static constexpr std::size_t most_listed = 10'000;

    /// By location and time.
    std::vector<Match> first;
    /// By run and rank.
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts;
    FROOM_FIELDS(first, counts)
};

/// Reads the trace once. The calls wait in scratch space, so memory follows the models.
class Loops {
public:
    /// The first, the middle and the last rank of a run are enough to find its main loop.
    enum class Ranks : std::uint8_t { all, three };

    /// Collective. `regions` are globs of further regions to take for calls. The survey must outlive this.
    Loops(Context context, Survey& survey, const std::vector<std::string>& regions = {}, Ranks ranks = Ranks::all);
    Loops(const Loops&) = delete;
    Loops& operator=(const Loops&) = delete;
    ~Loops() = default;

    /// Not collective: the iterations of the main loops on this rank's locations, by location and number.
    void for_each_iteration(const std::function<void(const Iteration&)>& visit) const;
    /// Collective; the root gets the answer.
    std::vector<FrequentPattern> frequent_patterns() const;
    Matches find(const std::string& pattern, std::uint32_t differences) const;

    /// This rank's.
    [[nodiscard]] const std::vector<CallLog>& logs() const { return logs_; }
    [[nodiscard]] const Actor& actor_of(Ref<Location> location) const { return actors_[location.id]; }
    /// The rank in the run that a location means by a rank of a communicator; `Target::nobody` if there is none.
    [[nodiscard]] std::uint32_t peer_of(Ref<Location> location, std::uint32_t comm, std::uint32_t peer) const;

    Vocabulary vocabulary;
    Communicators communicators;
    /// On the root, by run and thread.
    std::vector<Model> models;
    /// What the streams had to say.
    Findings read_findings;

private:
    void fold();
    void choose_main_loops();

    Context context_;
    parallel::SharedArray<Actor> actors_;
    io::ScratchArray<LoggedCall> calls_;
    std::vector<CallLog> logs_;
    /// For each log.
    std::vector<Nodes> nests_;
    /// By run, thread and rank: the call with which the main loop begins.
    std::map<std::array<std::uint32_t, 3>, std::uint64_t> main_starts_;
};

} // namespace froom::analysis::loops
