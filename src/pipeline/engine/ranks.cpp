#include "pipeline/engine/ranks.hpp"

#include "model/error.hpp"
#include "parallel/cores.hpp"
#include "parallel/launch.hpp"
#include "parallel/threads.hpp"
#include "parallel/transport.hpp"

#include <optional>

namespace froom {

struct Ranks::State {
    State(std::unique_ptr<parallel::Launch> started, std::optional<MPI_Comm> communicator)
        : launch(std::move(started)),
          processes(communicator ? std::make_unique<parallel::Processes>(*communicator) : nullptr),
          world(std::move(parallel::Transport::for_threads(processes.get(), 1).front())) {}

    std::unique_ptr<parallel::Launch> launch;
    std::unique_ptr<parallel::Processes> processes;
    parallel::World world;
    int threads = 1;
};

struct RanksAccess {
    static Ranks::State& state(const Ranks& ranks) { return *ranks.state_; }
};

Ranks::Ranks() : state_(std::make_unique<State>(nullptr, std::nullopt)) {}
Ranks::Ranks(MPI_Comm communicator) : state_(std::make_unique<State>(nullptr, communicator)) {}
Ranks::Ranks(std::unique_ptr<State> state) : state_(std::move(state)) {}
Ranks::Ranks(Ranks&&) noexcept = default;
Ranks::~Ranks() = default;

Ranks Ranks::launched() {
    auto launch = std::make_unique<parallel::Launch>();
    const auto communicator = launch->initialised() ? std::optional<MPI_Comm>(MPI_COMM_WORLD) : std::nullopt;
    return Ranks(std::make_unique<State>(std::move(launch), communicator));
}

bool Ranks::is_root() const {
    return state_->world.is_root();
}

void Ranks::use_threads(unsigned count) {
    constexpr unsigned most = 256;
    if (count > most) {
        fail<UsageError>("a process takes at most {} threads, not {}.", most, count);
    }
    if (count > 1 && state_->processes && !parallel::Processes::allow_threads()) {
        fail<UsageError>("threads need an MPI that is initialised with MPI_THREAD_FUNNELED or more.");
    }
    const bool alone = !state_->processes && !(state_->launch && state_->launch->by_launcher());
    state_->threads = count != 0 ? static_cast<int>(count) : alone ? parallel::usual_threads() : 1;
}

parallel::World& world_of(const Ranks& ranks) {
    return RanksAccess::state(ranks).world;
}

void on_every_rank(const Ranks& ranks, const std::function<void(parallel::World&)>& work) {
    const auto& state = RanksAccess::state(ranks);
    parallel::run_on_threads(state.threads, work, state.processes.get());
}

} // namespace froom
