#pragma once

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

    [[nodiscard]] bool initialised() const { return initialised_; }
    /// Also true for the only task of srun, which needs no MPI.
    [[nodiscard]] bool by_launcher() const { return by_launcher_; }

private:
    bool initialised_ = false;
    bool by_launcher_ = false;
};

} // namespace froom::parallel
