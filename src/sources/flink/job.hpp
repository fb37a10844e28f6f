#pragma once

#include "sources/flink/attempt.hpp"

namespace froom::sources::flink {

/// Gathers what the entries of an archive, which have no order, say of a job. Flink keeps a limited number of attempts
/// for each subtask, so memory follows the locations.
class Job {
public:
    explicit Job(logs::LogBuilder& log);

    static bool has_use_for(std::string_view path);
    /// Throws json::Fault.
    void add(std::string_view path, std::string_view answer);
    [[nodiscard]] bool is_described() const { return is_described_; }
    Trace finish();

private:
    struct Subtask {
        std::map<std::int64_t, Attempt> attempts;
        StateTimes began{};
        Nanoseconds ended = 0;
    };
    struct Vertex {
        std::string name;
        std::int64_t position = 0;
        std::int64_t parallelism = 0;
        std::map<std::int64_t, Subtask> subtasks;
    };

    void add_job(const json::Object& job);
    void add_vertex(const json::Object& details, const std::map<std::string, std::string>& inputs, Nanoseconds job_end);
    void add_attempt(Vertex& vertex, const json::Object& details);
    void add_checkpoints(const json::Object& statistics);
    void add_failures(const json::Object& exceptions);
    void add_failure(const json::Object& failure, std::string_view trace, std::string_view task);
    void add_attributes(const json::Object& object, std::initializer_list<std::string_view> keys);

    void write_subtask(const Vertex& vertex, std::int64_t index, Subtask& subtask);
    void report_load();
    logs::ProcessId task_manager_of(const Attempt& attempt);

    logs::LogBuilder& log_;
    logs::TrackId job_track_{};
    logs::TrackId vertex_track_{};
    logs::TrackId checkpoint_track_{};
    std::map<std::string, Vertex> vertices_;
    std::map<std::string, logs::ProcessId> task_managers_;
    /// The first line of each exception, by Flink's name for the attempt that threw it.
    std::map<std::string, std::string> failures_;
    std::string name_;
    std::uint64_t skipped_ = 0;
    bool is_described_ = false;
};

} // namespace froom::sources::flink
