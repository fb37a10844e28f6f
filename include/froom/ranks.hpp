#pragma once

#include "froom/error.hpp"

#include <mpi.h>

#include <memory>

namespace froom {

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

    /// Gives each later job this many threads in every process, at most 256, in place of one. The output stays the
    /// same. 0 means one under a launcher or on a communicator, and otherwise the cores that this process may use, up
    /// to 8. Throws UsageError if MPI was initialised with less than MPI_THREAD_FUNNELED.
    void use_threads(unsigned count);

private:
    struct State;
    explicit Ranks(std::unique_ptr<State> state);
    friend struct RanksAccess;

    std::unique_ptr<State> state_;
};

} // namespace froom
