// Random runs with threads, tasks that pause and move, and requests that any thread completes. Whatever the operators
// leave of them must be sound.

#include "analysis/soundness.hpp"
#include "operators/operating.hpp"

#include <random>

namespace froom::test {
namespace hybrid_tests {
namespace {

using enum EventType;

class HybridRun {
public:
    static constexpr std::size_t ranks = 2;

    explicit HybridRun(unsigned seed) : random_(seed), threads_per_rank_(1 + seed % 3) {
        sample.add_ranks(ranks);
        Group everyone{sample.text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP};
        for (std::size_t at = 0; at < ranks * threads_per_rank_; ++at) {
            const std::size_t rank = at / threads_per_rank_;
            const std::size_t location = at % threads_per_rank_ == 0 ? rank : sample.add_thread(rank);
            sample.definitions.locations.rows[location].name = sample.text("T" + std::to_string(at));
            threads_.push_back({location, rank, at % threads_per_rank_});
            everyone.members.push_back(location);
        }
        sample.definitions.groups.add(everyone);
        for (Thread& thread : threads_) {
            if (thread.number == 0) {
                Group team{sample.text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP};
                for (std::size_t number = 0; number < threads_per_rank_; ++number) {
                    team.members.push_back(thread.rank * threads_per_rank_ + number);
                }
                sample.definitions.comms.add({sample.text("team"), sample.definitions.groups.add(team)});
            }
            add(thread, ThreadTeamBegin, {1 + thread.rank});
            enter(thread);
        }
        for (int step = 0; step < 250; ++step) {
            act(threads_[below(threads_.size())]);
        }
        wind_up();
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }

    Step random_step() {
        const auto ticks = [&](std::size_t most) { return std::to_string(below(most)) + "ns"; };
        switch (below(7)) {
        case 0:
            return Cut{std::to_string(below(50)) + "%", ""};
        case 1:
        case 2:
            return Cut{std::to_string(below(40)) + "%", std::to_string(40 + below(60)) + "%"};
        case 3:
            return Select{.drop_locations = {"*/T" + std::to_string(1 + below(threads_.size() - 1))}};
        case 4:
            return Filter{.drop_regions = {"f" + std::to_string(below(6))}, .min_duration = ticks(80)};
        case 5:
            return Filter{.drop_records = {below(2) == 0 ? "tasks" : "messages"}};
        default:
            return Rename{"regions", "f[01]", "g"};
        }
    }

    Sample sample;

private:
    struct Task {
        std::uint64_t creator = 0;
        std::uint64_t generation = 0;
        std::vector<std::string> calls;
    };
    struct Thread {
        std::size_t location, rank, number;
        Task implicit{number};
        std::optional<Task> running;
        Task& task() { return running ? *running : implicit; }
    };
    /// Its id is its length, and its tag says how it is received.
    struct Flight {
        std::uint64_t to, id, tag;
    };

    void add(const Thread& thread, EventType type, std::initializer_list<std::uint64_t> fields) {
        sample.on(thread.location).add({type, ++now_, fields});
    }
    Thread& any_of(std::size_t rank) { return threads_[rank * threads_per_rank_ + below(threads_per_rank_)]; }

    void enter(Thread& thread) {
        const std::string& name = thread.task().calls.emplace_back("f" + std::to_string(below(4)));
        sample.on(thread.location).enter(++now_, name);
    }
    void leave(Thread& thread) {
        sample.on(thread.location).leave(++now_, thread.task().calls.back());
        thread.task().calls.pop_back();
    }

    void switch_task(Thread& thread, std::optional<Task> next) {
        if (thread.running && thread.running->calls.empty()) {
            add(thread, ThreadTaskComplete, {1 + thread.rank, thread.running->creator, thread.running->generation});
        } else if (thread.running) {
            paused_[thread.rank].push_back(*thread.running);
        }
        thread.running = std::move(next);
        add(thread, ThreadTaskSwitch, {1 + thread.rank, thread.task().creator, thread.task().generation});
    }
    void resume(Thread& thread) {
        auto& paused = paused_[thread.rank];
        std::swap(paused[below(paused.size())], paused.back());
        Task next = paused.back();
        paused.pop_back();
        switch_task(thread, std::move(next));
    }

    void depart(Thread& thread) {
        const auto [to, id, tag] = in_flight_.emplace_back(Flight{1 - thread.rank, ++ids_, below(3)});
        add(thread, tag == 1 ? MpiIsend : MpiSend, {to, 0, tag, id, id});
        if (tag == 1) {
            add(any_of(to), MpiIrecvRequest, {id});
        } else if (tag == 2) {
            add(any_of(to), MpiProbe, {thread.rank, 0, tag, id});
            add(any_of(to), MpiImrecvRequest, {id, id});
        }
    }
    void arrive() {
        const auto [to, id, tag] = in_flight_.front();
        in_flight_.erase(in_flight_.begin());
        if (tag != 0) {
            add(any_of(to), MpiRequestTest, {id});
        }
        tag == 2 ? add(any_of(to), MpiImrecv, {id, id})
                 : add(any_of(to), tag == 1 ? MpiIrecv : MpiRecv, {1 - to, 0, tag, id, id});
        if (tag == 1) {
            add(any_of(1 - to), MpiIsendComplete, {id});
        }
    }
    void barrier() {
        const Thread& blocking = any_of(0);
        add(blocking, MpiCollectiveBegin, {});
        add(any_of(1), NonBlockingCollectiveRequest, {++ids_});
        add(blocking, MpiCollectiveEnd, {OTF2_COLLECTIVE_OP_BARRIER, 0, undefined32});
        add(any_of(1), NonBlockingCollectiveComplete, {OTF2_COLLECTIVE_OP_BARRIER, 0, undefined32, 0, 0, ids_});
    }

    void act(Thread& thread) {
        const std::size_t choice = below(20);
        if (choice < 4) {
            enter(thread);
        } else if (choice < 9 && thread.task().calls.size() > (thread.running ? 0 : 1)) {
            leave(thread);
        } else if (choice == 9 || choice == 10) {
            add(thread, ThreadTaskCreate, {1 + thread.rank, thread.number, ++ids_});
            switch_task(thread, Task{thread.number, ids_});
            enter(thread);
        } else if ((choice == 11 || choice == 12) && !paused_[thread.rank].empty()) {
            resume(thread);
        } else if (choice == 13 || choice == 14) {
            switch_task(thread, std::nullopt);
        } else if (choice == 15 || choice == 16) {
            depart(thread);
        } else if (choice > 16 && choice < 19 && !in_flight_.empty()) {
            arrive();
        } else if (choice == 19) {
            barrier();
        }
    }

    void wind_up() {
        while (!in_flight_.empty()) {
            arrive();
        }
        for (Thread& thread : threads_) {
            while (thread.running || !paused_[thread.rank].empty()) {
                while (thread.running && !thread.running->calls.empty()) {
                    leave(thread);
                }
                paused_[thread.rank].empty() ? switch_task(thread, std::nullopt) : resume(thread);
            }
            while (!thread.implicit.calls.empty()) {
                leave(thread);
            }
            add(thread, ThreadTeamEnd, {1 + thread.rank});
        }
    }

    std::mt19937 random_;
    std::size_t threads_per_rank_;
    std::vector<Thread> threads_;
    std::array<std::vector<Task>, ranks> paused_;
    std::vector<Flight> in_flight_;
    Ticks now_ = 0;
    std::uint64_t ids_ = 0;
};

/// Both by `verify`, and by counts that share no code with it.
void expect_sound(Sample sample) {
    std::map<std::string, int> balance;
    for (std::size_t location = 0; location < sample.events.size(); ++location) {
        Location& defined = sample.definitions.locations.rows[location];
        defined.events = sample.events[location].size();
        const std::string process = " of process " + std::to_string(defined.group.id);
        for (const Event& event : sample.events[location]) {
            const bool opens = event.type == Enter || event.type == MpiIsend || event.type == MpiIrecvRequest ||
                               event.type == MpiImrecvRequest || event.type == NonBlockingCollectiveRequest;
            if (is_on_region(event.type)) {
                balance["region " + std::to_string(event.fields[0]) + process] += opens ? 1 : -1;
            } else if (event.has(Field::request_id)) {
                const std::string request = "request " + std::to_string(event[Field::request_id]) + process;
                balance[request] += event.type == MpiRequestTest ? 0 : (opens ? 1 : -1);
            }
            if (event.has(Field::msg_length)) {
                balance["message " + std::to_string(event[Field::msg_length])] += event.has(Field::receiver) ? 1 : -1;
            }
        }
    }
    std::erase_if(balance, [](const auto& entry) { return entry.second == 0; });
    EXPECT_THAT(balance, IsEmpty());

    sample.definitions.clock.length = undefined32;
    parallel::World world;
    Findings findings;
    analysis::check_soundness({world, findings}, sample.trace(7));
    for (const auto& [topic, counts] : findings.topics()) {
        ADD_FAILURE() << topic.text;
    }
}

TEST(HybridRuns, StaySoundUnderAnyChainOfOperators) {
    for (unsigned seed = 0; seed < 120 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        HybridRun run(seed);
        std::vector<Step> steps(seed % 4);
        std::generate(steps.begin(), steps.end(), [&] { return run.random_step(); });
        expect_sound(operate(run.sample, steps));
    }
}

TEST(HybridRuns, GiveTheSameSoundArchiveOnAnyNumberOfRanks) {
    for (const unsigned seed : {1U, 2U}) {
        const Scratch scratch;
        HybridRun(seed).sample.write(scratch / "run");
        const auto merge = [&](const std::string& name, int ranks) {
            succeed({"merge", scratch / "run", "-o", scratch / name, "--no-sync", "--from", "20%", "--to", "70%",
                     "--drop-locations", seed == 1 ? "none" : "*/T4", "--min-duration", "30ns"},
                    ranks);
            return files_of(scratch / name);
        };
        EXPECT_EQ(merge("alone", 0), merge("together", 2 + static_cast<int>(seed)));
        expect_sound(Sample::read(scratch / "together"));
    }
}

} // namespace
} // namespace hybrid_tests
} // namespace froom::test
