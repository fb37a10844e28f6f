#pragma once

#include "sources/log/ordered_track.hpp"
#include "sources/paraver/header.hpp"
#include "sources/paraver/labels.hpp"

#include <span>

namespace froom::sources::paraver {

/// What is wrong with a line.
struct BadLine {
    const char* cause;
};

struct Thread {
    /// These count from 0.
    std::uint32_t application = 0;
    std::uint32_t task = 0;
    logs::OrderedTrack calls;
    std::optional<logs::TrackId> states;
    /// By type.
    std::map<std::uint64_t, logs::OrderedTrack> phases;
    /// The events of one moment, which may stand on several lines.
    std::vector<std::pair<Type*, std::uint64_t>> pending;
    Nanoseconds moment = 0;
};

struct Communicator {
    struct Member {
        std::uint32_t rank = 0;
        std::uint64_t rooted_collectives = 0;
    };
    Ref<Comm> id;
    /// By task.
    std::unordered_map<std::uint32_t, Member> members;
};

/// The applications of a trace as runs, with their tasks as ranks, their threads and their communicators.
class Resources {
public:
    Resources(logs::LogBuilder& log, const Header& header, const Labels& labels, const std::string& label);

    /// `object` is application, task and thread, from 1. Throws BadLine.
    Thread& thread(const std::uint64_t* object);
    /// A track beside a thread's own, whose time does not count again.
    logs::Track side_track(const Thread& thread, std::string_view name);

    /// `fields` are those of a `c:` line. Throws BadLine.
    void define(std::span<const std::uint64_t> fields);
    /// Null unless it is defined and the thread's task is a member.
    Communicator* communicator(const Thread& thread, std::uint64_t number);

    /// The communicator that joins two tasks, and the rank in it of the second.
    std::pair<Ref<Comm>, std::uint32_t> route(const Thread& from, const Thread& to);

    std::deque<Thread> threads;

private:
    struct Application {
        /// Among the tasks of all applications.
        std::uint32_t first_task = 0;
        Ref<Comm> world;
        bool is_world_named = false;
        std::unordered_map<std::uint64_t, Communicator> communicators;
    };

    [[nodiscard]] std::string prefix(std::size_t application) const;

    logs::LogBuilder& log_;
    const Header& header_;
    const Labels& labels_;
    std::vector<Application> applications_;
    std::vector<logs::ProcessId> processes_;
    /// By position in the header.
    std::vector<Thread*> known_;
    Ref<Comm> across_;
};

} // namespace froom::sources::paraver
