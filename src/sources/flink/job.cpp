#include "sources/flink/job.hpp"

#include "model/text.hpp"
#include "sources/json/json_attributes.hpp"

namespace froom::sources::flink {
namespace {

enum class Topic : std::uint8_t { other, job, checkpoints, exceptions, attempt, times };

/// What the answer to a path is about, and the id of its vertex.
std::pair<Topic, std::string_view> topic_of(std::string_view path) {
    std::array<std::string_view, 9> steps;
    std::size_t count = 0;
    while (path.starts_with('/') && count < steps.size()) {
        path.remove_prefix(1);
        path.remove_prefix((steps[count++] = path.substr(0, path.find('/'))).size());
    }
    const auto is = [&](std::initializer_list<std::string_view> form) {
        return std::equal(
            form.begin(), form.end(), steps.begin(), steps.begin() + count,
            [](std::string_view wanted, std::string_view step) { return wanted == "*" || wanted == step; });
    };
    return {is({"jobs", "*"}) && steps[1] != "overview"                            ? Topic::job
            : is({"jobs", "*", "checkpoints"})                                     ? Topic::checkpoints
            : is({"jobs", "*", "exceptions"})                                      ? Topic::exceptions
            : is({"jobs", "*", "vertices", "*", "subtasks", "*", "attempts", "*"}) ? Topic::attempt
            : is({"jobs", "*", "vertices", "*", "subtasktimes"})                   ? Topic::times
                                                                                   : Topic::other,
            steps[3]};
}

std::int64_t number_of(const json::Token& token) {
    return std::clamp<std::int64_t>(token.integer().value_or(0), 0, std::numeric_limits<std::int32_t>::max());
}

} // namespace

Job::Job(logs::LogBuilder& log) : log_(log) {
    const logs::ProcessId process = log.tree.add(logs::Process{"JobManager"});
    const auto add_row = [&](const char* name) {
        return log.tree.add(logs::Track{.process = process, .name = name, .role = LocationRole::annotation});
    };
    job_track_ = add_row("Job");
    vertex_track_ = add_row("Vertices");
    checkpoint_track_ = add_row("Checkpoints");
}

bool Job::has_use_for(std::string_view path) {
    return topic_of(path).first != Topic::other;
}

void Job::add(std::string_view path, std::string_view answer) {
    const auto [topic, vertex_id] = topic_of(path);
    if (topic == Topic::job) {
        add_job(json::Object(answer));
    } else if (topic == Topic::checkpoints) {
        add_checkpoints(json::Object(answer));
    } else if (topic == Topic::exceptions) {
        add_failures(json::Object(answer));
    } else if (topic == Topic::attempt) {
        add_attempt(vertices_[std::string(vertex_id)], json::Object(answer));
    } else if (topic == Topic::times) {
        const json::Object times(answer);
        Vertex& vertex = vertices_[std::string(vertex_id)];
        vertex.name = times["name"].text;
        times.for_each_in("subtasks", [&](const json::Object& row) {
            Subtask& subtask = vertex.subtasks[number_of(row["subtask"])];
            const json::Object stamps = row.object("timestamps");
            std::transform(states.begin(), states.end(), subtask.began.begin(),
                           [&](std::string_view state) { return time_of(stamps[state]); });
            subtask.ended =
                std::max({time_of(stamps["FINISHED"]), time_of(stamps["CANCELED"]), time_of(stamps["FAILED"])});
        });
    } else {
        ++skipped_;
    }
}

void Job::add_job(const json::Object& job) {
    is_described_ = true;
    name_ = job["name"].text;
    const Nanoseconds start = time_of(job["start-time"]);
    if (start != 0) {
        add_attributes(job, {"jid", "state", "job-type"});
        log_.slice(job_track_, log_.catalog.region(name_, "Flink job"), start,
                   std::max(start, time_of(job["end-time"])));
    }
    const json::Object stamps = job.object("timestamps");
    for (const auto& [state, stamp] : stamps) {
        if (time_of(stamp) != 0) {
            log_.instant(job_track_, time_of(stamp), "Flink job state", state);
        }
    }
    job.for_each_in("vertices", [&](const json::Object& details) {
        vertices_[std::string(details["id"].text)].name = details["name"].text;
    });
    std::map<std::string, std::string> inputs;
    job.object("plan").for_each_in("nodes", [&](const json::Object& node) {
        std::string& list = inputs[std::string(node["id"].text)];
        node.for_each_in("inputs", [&](const json::Object& input) {
            const std::string_view name = vertices_[std::string(input["id"].text)].name;
            constexpr std::size_t longest_name = 256;
            list += fmt::format("{}{} ({})", list.empty() ? "" : "; ", name.substr(0, longest_name),
                                input["ship_strategy"].text);
        });
    });
    std::int64_t position = 0;
    job.for_each_in("vertices", [&](const json::Object& details) {
        vertices_[std::string(details["id"].text)].position = ++position;
        add_vertex(details, inputs, time_of(job["end-time"]));
    });
}

void Job::add_vertex(const json::Object& details, const std::map<std::string, std::string>& inputs,
                     Nanoseconds job_end) {
    const std::string id(details["id"].text);
    vertices_[id].parallelism = number_of(details["parallelism"]);
    // One that never ran has no times of its own.
    const Nanoseconds end = time_of(details["end-time"]) != 0 ? time_of(details["end-time"]) : job_end;
    const Nanoseconds start = time_of(details["start-time"]) != 0 ? time_of(details["start-time"]) : end;
    if (start == 0) {
        log_.count(Severity::notice, "vertices and attempts without any time, skipped");
        return;
    }
    add_attributes(details, {"id", "parallelism", "status"});
    if (const auto found = inputs.find(id); found != inputs.end() && !found->second.empty()) {
        log_.attribute("inputs", found->second);
    }
    const Ref<Region> region = log_.catalog.region(fmt::format("Vertex {}", details["name"].text), "Flink vertex");
    log_.end_apart(log_.begin_apart(vertex_track_, region, start), std::max(start, end));
}

void Job::add_attempt(Vertex& vertex, const json::Object& details) {
    Attempt attempt(details);
    if (attempt.start == 0 && attempt.end == 0) {
        log_.count(Severity::notice, "vertices and attempts without any time, skipped");
        return;
    }
    log_.reach(std::max(attempt.start, attempt.end));
    auto& attempts = vertex.subtasks[number_of(details["subtask"])].attempts;
    if (!attempts.emplace(number_of(details["attempt"]), std::move(attempt)).second) {
        log_.count(Severity::warning, "attempts that are listed twice, skipped");
    }
}

void Job::add_checkpoints(const json::Object& statistics) {
    std::int64_t missing = number_of(statistics.object("counts")["total"]);
    statistics.for_each_in("history", [&](const json::Object& checkpoint) {
        if (const Nanoseconds start = time_of(checkpoint["trigger_timestamp"]); start != 0) {
            add_attributes(checkpoint,
                           {"id", "status", "checkpoint_type", "state_size", "checkpointed_size", "processed_data",
                            "num_subtasks", "num_acknowledged_subtasks", "failure_message"});
            const char* name = checkpoint["is_savepoint"].text == "true" ? "Savepoint" : "Checkpoint";
            log_.end_apart(log_.begin_apart(checkpoint_track_, log_.catalog.region(name, "Flink checkpoint"), start),
                           std::max({start, time_of(checkpoint["latest_ack_timestamp"]),
                                     time_of(checkpoint["failure_timestamp"])}));
            --missing;
        }
    });
    log_.count(Severity::notice, "checkpoints that Flink counts but has not kept",
               static_cast<std::uint64_t>(std::max<std::int64_t>(missing, 0)));
    const json::Object latest = statistics.object("latest");
    if (const json::Object restored = latest.object("restored"); time_of(restored["restore_timestamp"]) != 0) {
        add_attributes(restored, {"id"});
        log_.instant(checkpoint_track_, time_of(restored["restore_timestamp"]), "Flink checkpoint", "restored");
    }
}

/// Since 1.13, there is a history. Before, there were only the failures that ended the job.
void Job::add_failures(const json::Object& exceptions) {
    bool has_history = false;
    exceptions.object("exceptionHistory").for_each_in("entries", [&](const json::Object& entry) {
        has_history = true;
        add_failure(entry, entry["stacktrace"].text, entry["taskName"].text);
        entry.for_each_in("concurrentExceptions", [&](const json::Object& other) {
            add_failure(other, other["stacktrace"].text, other["taskName"].text);
        });
    });
    if (!has_history) {
        add_failure(exceptions, exceptions["root-exception"].text, "");
        exceptions.for_each_in("all-exceptions", [&](const json::Object& entry) {
            add_failure(entry, entry["exception"].text, entry["task"].text);
        });
    }
}

void Job::add_failure(const json::Object& failure, std::string_view trace, std::string_view task) {
    const std::string_view cause = trace.substr(0, trace.find_first_of("\r\n"));
    if (const Nanoseconds time = time_of(failure["timestamp"]); time != 0) {
        if (!task.empty()) {
            failures_.emplace(task, cause);
            log_.attribute("Task", task);
        }
        log_.instant(job_track_, time, "Flink failure", cause);
    }
}

void Job::add_attributes(const json::Object& object, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        if (const json::Token value = object[key]; value.present()) {
            json::add_attribute(log_, key, value);
        }
    }
}

logs::ProcessId Job::task_manager_of(const Attempt& attempt) {
    const auto [entry, is_new] = task_managers_.try_emplace(attempt.task_manager);
    if (is_new) {
        const std::string& id = attempt.task_manager;
        const bool is_uuid = id.size() == 36 && id[8] == '-' && id[13] == '-';
        entry->second = log_.tree.add(logs::Process{
            attempt.task_manager.empty() ? "Unassigned" : "TaskManager " + id.substr(0, is_uuid ? 8 : id.size()),
            attempt.host.empty() ? Ref<SystemTreeNode>() : log_.catalog.host(attempt.host),
            {attempt.task_manager.empty() ? 2 : 1, attempt.host + " " + attempt.task_manager}});
    }
    return entry->second;
}

/// A subtask has a row on each task manager that it ran on.
void Job::write_subtask(const Vertex& vertex, std::int64_t index, Subtask& subtask) {
    const std::string name = vertex.parallelism > index
                                 ? fmt::format("{} ({}/{})", vertex.name, index + 1, vertex.parallelism)
                                 : fmt::format("{} ({})", vertex.name, index + 1);
    std::map<logs::ProcessId, logs::TrackId> tracks;
    for (auto& [number, attempt] : subtask.attempts) {
        const auto [track, is_new] = tracks.try_emplace(task_manager_of(attempt));
        if (is_new) {
            track->second = log_.tree.add(logs::Track{.process = track->first,
                                                      .name = name,
                                                      .position = vertex.position == 0
                                                                      ? logs::Position{0, name}
                                                                      : logs::Position{vertex.position << 32U | index},
                                                      .role = LocationRole::worker});
        }
        attempt.adopt(subtask.began, subtask.ended);
        if (attempt.status == "FAILED") {
            for (const std::string& task : {name, fmt::format("{} - execution #{}", name, number)}) {
                const auto failure = failures_.find(task);
                attempt.failure = failure == failures_.end() ? attempt.failure : failure->second;
            }
        }
        log_.count(Severity::warning, "attempts that never end, ended with the log", attempt.end == 0 ? 1 : 0);
        log_.attribute("Subtask", Value::of(index));
        log_.attribute("Attempt", Value::of(number));
        attempt.write(log_, track->second, vertex.name);
    }
    if (const auto kept = static_cast<std::int64_t>(subtask.attempts.size()); kept != 0) {
        log_.count(Severity::notice, "earlier attempts that Flink has not kept",
                   static_cast<std::uint64_t>(subtask.attempts.rbegin()->first + 1 - kept));
    }
}

/// Flink does not say when a running task waits, so the trace alone makes all vertices look equally busy.
void Job::report_load() {
    double all_busy = 0;
    double all_waiting = 0;
    std::pair<double, std::string_view> busiest;
    for (const auto& [id, vertex] : vertices_) {
        double busy = 0;
        double waiting = 0;
        for (const auto& [index, subtask] : vertex.subtasks) {
            for (const auto& [number, attempt] : subtask.attempts) {
                busy += attempt.load().first;
                waiting += attempt.load().second;
            }
        }
        all_busy += busy;
        all_waiting += waiting;
        busiest = std::max(busiest, {busy > 0 ? busy / (busy + waiting) : 0, vertex.name});
    }
    if (all_waiting > all_busy / 10) {
        log_.note(Severity::notice,
                  fmt::format("RUNNING counts as work, but Flink's metrics say that {:.0f}% of it was idle or "
                              "back-pressured. The busiest vertex is {}, at {:.0f}%",
                              100 * all_waiting / (all_busy + all_waiting), json_text(busiest.second),
                              100 * busiest.first));
    }
}

Trace Job::finish() {
    for (auto& [id, vertex] : vertices_) {
        vertex.name = vertex.name.empty() ? id : vertex.name;
        for (auto& [index, subtask] : vertex.subtasks) {
            write_subtask(vertex, index, subtask);
        }
    }
    report_load();
    log_.count(Severity::notice, "entries with settings, accumulators or further statistics, skipped", skipped_);
    const Ref<String> name = log_.catalog.text(name_);
    Trace trace = log_.finish({"Flink"}, 0);
    trace.anchor.description = trace.definitions.strings[name];
    return trace;
}

} // namespace froom::sources::flink
