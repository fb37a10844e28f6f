#include "froom/ranks.hpp"

#include "parallel/launch.hpp"
#include "parallel/transport.hpp"

namespace froom {

struct Ranks::State {
    std::unique_ptr<parallel::Launch> launch;
    std::unique_ptr<parallel::World> world;
};

Ranks::Ranks() : state_(std::make_unique<State>()) {
    state_->world = std::make_unique<parallel::World>();
}

Ranks::Ranks(MPI_Comm communicator) : state_(std::make_unique<State>()) {
    state_->world = std::make_unique<parallel::World>(std::make_unique<parallel::Transport>(communicator));
}

Ranks::Ranks(std::unique_ptr<State> state) : state_(std::move(state)) {}
Ranks::Ranks(Ranks&&) noexcept = default;
Ranks::~Ranks() = default;

Ranks Ranks::launched() {
    auto state = std::make_unique<State>();
    state->launch = std::make_unique<parallel::Launch>();
    state->world = state->launch->world();
    return Ranks(std::move(state));
}

bool Ranks::is_root() const {
    return state_->world->is_root();
}

parallel::World& world_of(const Ranks& ranks) {
    return *ranks.state_->world;
}

} // namespace froom
