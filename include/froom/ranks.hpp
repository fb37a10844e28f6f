#pragma once

#include "froom/error.hpp"

#include <mpi.h>

#include <memory>

namespace froom {

namespace parallel {
class World;
}

/// The processes that run a job together.
class FROOM_API Ranks {
public:
    /// This process alone. MPI need not be initialised.
    Ranks();
    /// The ranks of the caller's communicator, which is duplicated. Collective. Destroy it before MPI_Finalize.
    explicit Ranks(MPI_Comm communicator);
    /// For a program that leaves MPI to this library: the ranks that mpirun or srun started, or else this process
    /// alone. MPI is finalised when the result is destroyed.
    static Ranks launched();

    Ranks(Ranks&& other) noexcept;
    ~Ranks();

    /// Whether this is the rank that speaks to the user.
    [[nodiscard]] bool is_root() const;

private:
    struct State;
    explicit Ranks(std::unique_ptr<State> state);
    friend parallel::World& world_of(const Ranks& ranks);

    std::unique_ptr<State> state_;
};

} // namespace froom
