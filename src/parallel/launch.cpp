#include "parallel/launch.hpp"

#include "parallel/transport.hpp"

#include <algorithm>
#include <cstdlib>

namespace froom::parallel {

Launch::Launch() {
    constexpr std::array marks{"PMIX_RANK", "PMI_RANK", "PMI_FD", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_ID"};
    if (std::any_of(marks.begin(), marks.end(), [](const char* name) { return std::getenv(name) != nullptr; })) {
        MPI_Init(nullptr, nullptr);
        initialised_ = true;
    }
}

Launch::~Launch() {
    if (initialised_) {
        MPI_Finalize();
    }
}

std::unique_ptr<World> Launch::world() const {
    return initialised_ ? std::make_unique<World>(std::make_unique<Transport>(MPI_COMM_WORLD))
                        : std::make_unique<World>();
}

} // namespace froom::parallel
