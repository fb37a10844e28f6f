#pragma once

#include "analysis/context.hpp"
#include "froom/froom.hpp"
#include "io/file.hpp"

#include <chrono>

namespace froom::pipeline {

/// One run of a command: the ranks, what they have to say, and how long each phase took.
class Session {
public:
    /// Collective: calls `work(session)` on each thread, so `work` must not change what it captures. It returns the
    /// result of this process's first thread or throws on all ranks, and the findings are shown.
    static Result run(const Ranks& ranks, bool strict, bool quiet, const std::function<Result(Session&)>& work);

    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session();

    /// Collective: `World::together`, with the errors of std::filesystem put into plain words.
    void together(const std::function<void()>& work);

    Context context() { return {world, findings}; }

    /// Collective: ends the current phase and starts another. With `bytes`, this rank's share of the reading to come,
    /// progress is shown.
    void phase(const std::string& name, std::uint64_t bytes = 0);
    /// Collective: shows the findings of all ranks, once each. Under --strict, throws if there is a warning.
    void publish();

    /// On the root: all that was shown, or would have been but for --quiet.
    [[nodiscard]] const Findings& published() const { return published_; }
    /// On the root: the seconds of each phase so far.
    [[nodiscard]] const std::vector<std::pair<std::string, double>>& phases() const { return phases_; }
    [[nodiscard]] double seconds() const;
    /// Of each process.
    [[nodiscard]] int threads() const { return world.size() / processes_; }
    /// "4 ranks", "8 threads" or "4 ranks of 2 threads".
    [[nodiscard]] std::string workers() const;
    /// What this rank has done since the session began.
    [[nodiscard]] io::Counters files() const;
    [[nodiscard]] std::uint64_t bytes_exchanged() const { return world.bytes_exchanged() - exchanged_before_; }

    parallel::World& world;
    /// This rank's, since the last `publish`.
    Findings findings;

private:
    using Time = std::chrono::steady_clock::time_point;
    class Progress;

    Session(parallel::World& ranks, int processes, bool strict, bool quiet);

    int processes_;
    bool strict_;
    bool quiet_;
    io::Counters files_before_ = io::counters();
    std::uint64_t exchanged_before_ = world.bytes_exchanged();
    Findings published_;
    std::unique_ptr<Progress> progress_;
    std::vector<std::pair<std::string, double>> phases_;
    Time started_ = std::chrono::steady_clock::now();
    Time phase_started_ = started_;
};

} // namespace froom::pipeline
