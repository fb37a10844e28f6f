#pragma once

#include "sources/json/json_object.hpp"
#include "sources/log/log_builder.hpp"

#include <unordered_set>

namespace froom::sources::spark {

using json::Object;

/// Follows one Spark application through its events.
class Application {
public:
    explicit Application(logs::LogBuilder& log);

    void add(const Object& event);
    Trace finish();

private:
    struct Executor {
        logs::ProcessId process{};
        logs::TrackId tasks{};
        std::optional<Nanoseconds> added;
        std::optional<Nanoseconds> removed;
    };
    /// The jobs, the stages or the tasks, by their ids.
    struct Runs {
        std::string noun;
        std::map<std::string, logs::Item> open;
        std::unordered_set<std::string> ended;
    };

    Executor& executor(std::string_view id, std::string_view host);

    void start_job(const Object& event);
    void end_job(const Object& event);
    void start_or_end_stage(const Object& event, bool ends);
    void start_or_end_task(const Object& event, bool ends);
    void add_other(std::string_view kind, const Object& event);

    /// Whether a run is neither open nor ended.
    static bool is_new(const Runs& runs, const std::string& id);
    /// Takes a run off the open ones. Nothing, and a count of why, if it is not open or the end has no time.
    std::optional<logs::Item> take_open(Runs& runs, const std::string& id, std::optional<Nanoseconds> end);
    void end_unfinished(const Runs& runs);
    void add_attributes(const Object& object, std::initializer_list<std::string_view> keys);

    logs::LogBuilder& log_;
    std::map<std::string, Executor, std::less<>> executors_;
    logs::TrackId application_track_{};
    logs::TrackId job_track_{};
    logs::TrackId stage_track_{};
    Runs jobs_{"job"};
    Runs stages_{"stage"};
    Runs tasks_{"task"};
    std::string version_;
    std::string name_;
};

} // namespace froom::sources::spark
