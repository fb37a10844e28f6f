#include "pipeline/engine/session.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "pipeline/engine/ranks.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>

namespace froom::pipeline {
namespace {

using Seconds = std::chrono::duration<double>;

void say(const std::string& text) {
    std::fputs(text.c_str(), stderr);
}

const char* name_of(Severity severity) {
    return severity == Severity::notice ? "notice" : severity == Severity::warning ? "warning" : "lost";
}

void show(const Findings& findings, bool quiet) {
    constexpr std::uint64_t most_lines = 20;
    std::map<Severity, std::uint64_t> lines;
    for (const auto& [topic, counts] : findings.topics()) {
        if (!(quiet && topic.severity == Severity::notice) && ++lines[topic.severity] <= most_lines) {
            say(fmt::format("froom-mpi: {}: {}\n", name_of(topic.severity), Findings::describe(topic, counts)));
        }
    }
    for (const auto& [severity, count] : lines) {
        if (count > most_lines) {
            say(fmt::format("froom-mpi: {}: and {} more; --summary lists them all.\n", name_of(severity),
                            grouped(count - most_lines)));
        }
    }
}

} // namespace

/// A bar on a terminal, and an occasional line in a log. A short phase shows nothing.
class Session::Progress {
public:
    void start(std::string name, std::uint64_t total) {
        clear();
        name_ = std::move(name);
        total_ = total;
        base_ = latest_;
        due_ = std::chrono::steady_clock::now() + (terminal_ ? first_bar : line_interval);
    }

    void update(std::uint64_t bytes) {
        latest_ = bytes;
        if (total_ == 0 || std::chrono::steady_clock::now() < due_) {
            return;
        }
        due_ = std::chrono::steady_clock::now() + (terminal_ ? bar_interval : line_interval);
        // Operators may read the streams more than once.
        const std::uint64_t reading = bytes == base_ ? 0 : (bytes - base_ - 1) / total_;
        const std::uint64_t done = bytes - base_ - reading * total_;
        const auto percent = static_cast<std::size_t>(Wide{done} * 100 / total_);
        const std::string name = reading == 0 ? name_ : fmt::format("{} (reading {})", name_, reading + 1);
        const std::string amount = fmt::format("{}% of {}", percent, format_bytes(total_));
        constexpr std::size_t width = 25;
        say(terminal_
                ? fmt::format("\r\033[K{} [{:<{}}] {}", name, std::string(percent * width / 100, '#'), width, amount)
                : fmt::format("froom-mpi: {}: {}\n", name, amount));
        drawn_ = terminal_;
    }

    void clear() {
        if (std::exchange(drawn_, false)) {
            say("\r\033[K");
        }
    }

private:
    static constexpr std::chrono::milliseconds first_bar{300};
    static constexpr std::chrono::milliseconds bar_interval{100};
    static constexpr std::chrono::milliseconds line_interval{10'000};

    bool terminal_ = ::isatty(STDERR_FILENO) != 0;
    bool drawn_ = false;
    std::string name_;
    std::uint64_t total_ = 0;
    std::uint64_t base_ = 0;
    std::uint64_t latest_ = 0;
    Time due_;
};

Session::Session(parallel::World& ranks, int processes, bool strict, bool quiet)
    : world(ranks), processes_(processes), strict_(strict), quiet_(quiet), progress_(std::make_unique<Progress>()) {
    if (world.is_root() && !quiet) {
        world.on_progress([this](std::uint64_t bytes) { progress_->update(bytes); });
    }
}

Session::~Session() {
    progress_->clear();
    world.on_progress({});
}

Result Session::run(const Ranks& ranks, bool strict, bool quiet, const std::function<Result(Session&)>& work) {
    const int processes = world_of(ranks).size();
    Result result;
    on_every_rank(ranks, [&](parallel::World& thread) {
        Session session(thread, processes, strict, quiet);
        Result own;
        session.together([&] { own = work(session); });
        session.publish();
        if (thread.rank() % (thread.size() / processes) == 0) {
            result = std::move(own);
        }
    });
    return result;
}

void Session::together(const std::function<void()>& work) {
    world.together([&] {
        try {
            work();
        } catch (const std::filesystem::filesystem_error& error) {
            fail("cannot use {}: {}.", error.path1().empty() ? "a folder" : error.path1().string(),
                 error.code().message());
        }
    });
}

io::Counters Session::files() const {
    return {io::counters().opened - files_before_.opened, io::counters().examined - files_before_.examined};
}

void Session::phase(const std::string& name, std::uint64_t bytes) {
    progress_->start(name, world.sum(bytes));
    const Time now = std::chrono::steady_clock::now();
    if (!phases_.empty()) {
        phases_.back().second = Seconds(now - phase_started_).count();
    }
    phases_.emplace_back(name, 0);
    phase_started_ = now;
}

void Session::publish() {
    const Findings all =
        world.reduce(std::exchange(findings, {}), [](Findings& into, const Findings& next) { into.merge(next); });
    progress_->clear();
    show(all, quiet_);
    published_.merge(all);
    if (strict_ && (all.any(Severity::warning) || all.any(Severity::loss))) {
        fail("--strict makes each warning an error.");
    }
}

std::string Session::workers() const {
    const std::string ranks = counted(static_cast<std::uint64_t>(processes_), "rank");
    const std::string threads = counted(static_cast<std::uint64_t>(world.size() / processes_), "thread");
    return world.size() == processes_ ? ranks : processes_ == 1 ? threads : ranks + " of " + threads;
}

double Session::seconds() const {
    return Seconds(std::chrono::steady_clock::now() - started_).count();
}

} // namespace froom::pipeline
