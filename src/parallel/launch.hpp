#pragma once

#include "parallel/world.hpp"

namespace froom::parallel {

/// Initialises MPI for as long as it lives, if a launcher started this process. Without one, MPI is left alone,
/// since starting it takes longer than a small merge.
class Launch {
public:
    /// Throws UsageError if the launcher started several processes that this MPI cannot connect. The error has
    /// text in only one of them.
    Launch();
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch();

    /// Must be destroyed before the launch.
    [[nodiscard]] std::unique_ptr<World> world() const;

private:
    bool initialised_ = false;
};

} // namespace froom::parallel
