#include "sources/spark/application.hpp"

#include "sources/json/json_attributes.hpp"
#include "sources/spark/task_metrics.hpp"

namespace froom::sources::spark {
namespace {

constexpr std::string_view driver = "driver";

/// Spark's times are milliseconds since 1970, and 0 or -1 where there is none.
std::optional<Nanoseconds> time_of(const json::Token& token) {
    const auto time = logs::parse_time(token.text, 6);
    return time && *time > 0 ? time : std::nullopt;
}

/// "JobStart" for "SparkListenerJobStart", with or without a package.
std::string_view kind_of(const Object& event) {
    constexpr std::string_view prefix = "SparkListener";
    std::string_view kind = event["Event"].text;
    kind.remove_prefix(kind.find_last_of(".$") + 1);
    return kind.substr(kind.starts_with(prefix) ? prefix.size() : 0);
}

} // namespace

Application::Application(logs::LogBuilder& log) : log_(log) {
    const logs::ProcessId process = executor(driver, "").process;
    application_track_ = log_.tree.add(logs::Track{process, "Application"});
    job_track_ = log_.tree.add(logs::Track{process, "Jobs"});
    stage_track_ = log_.tree.add(logs::Track{process, "Stages"});
}

/// In local mode, the driver is an executor too.
Application::Executor& Application::executor(std::string_view id, std::string_view host) {
    auto found = executors_.find(id);
    if (found == executors_.end()) {
        const logs::ProcessId process =
            log_.tree.add(id == driver ? logs::Process{"Driver"}
                                       : logs::Process{fmt::format("Executor {}", id), {}, {1, std::string(id)}});
        const logs::Track tasks{process, "Tasks", OTF2_LOCATION_TYPE_CPU_THREAD, {1}};
        found = executors_.emplace(id, Executor{process, log_.tree.add(tasks)}).first;
    }
    if (Ref<SystemTreeNode>& node = log_.tree[found->second.process].node; !node.defined() && !host.empty()) {
        node = log_.catalog.host(host);
    }
    return found->second;
}

void Application::add(const Object& event) {
    const std::string_view kind = kind_of(event);
    if (kind == "TaskStart" || kind == "TaskEnd") {
        start_or_end_task(event, kind == "TaskEnd");
    } else if (kind == "StageSubmitted" || kind == "StageCompleted") {
        start_or_end_stage(event, kind == "StageCompleted");
    } else if (kind == "JobStart") {
        start_job(event);
    } else if (kind == "JobEnd") {
        end_job(event);
    } else if (event["Spark Version"].present()) {
        version_ = event["Spark Version"].text;
    } else if (kind == "EnvironmentUpdate") {
        executor(driver, event.object("Spark Properties")["spark.driver.host"].text);
    } else {
        add_other(kind, event);
    }
}

void Application::start_job(const Object& event) {
    const std::string id(event["Job ID"].text);
    const auto time = time_of(event["Submission Time"]);
    if (!time || !is_new(jobs_, id)) {
        log_.count(Severity::warning, "job starts that are repeated or have no time, skipped");
        return;
    }
    add_attributes(event, {"Job ID", "Stage IDs"});
    add_attributes(event.object("Properties"),
                   {"spark.job.description", "spark.jobGroup.id", "spark.sql.execution.id"});
    jobs_.open[id] = log_.begin_apart(job_track_, log_.catalog.region("Job " + id, "Spark job"), *time);
}

void Application::end_job(const Object& event) {
    const auto end = time_of(event["Completion Time"]);
    if (const auto job = take_open(jobs_, std::string(event["Job ID"].text), end)) {
        add_attributes(event.object("Job Result"), {"Result"});
        log_.end_apart(*job, std::max(*end, job->time));
    }
}

/// Both events tell when the stage began, and the first may not know it yet.
void Application::start_or_end_stage(const Object& event, bool ends) {
    const Object info = event.object("Stage Info");
    const std::string id = fmt::format("{}.{}", info["Stage ID"].text, info["Stage Attempt ID"].text);
    if (const auto start = time_of(info["Submission Time"]); start && is_new(stages_, id)) {
        add_attributes(info, {"Stage ID", "Stage Attempt ID", "Number of Tasks", "Parent IDs"});
        const std::string name = fmt::format("Stage {}: {}", info["Stage ID"].text, info["Stage Name"].text);
        stages_.open[id] = log_.begin_apart(stage_track_, log_.catalog.region(name, "Spark stage"), *start);
    } else if (!ends) {
        log_.count(Severity::notice, "stage submissions that are repeated or have no time, skipped");
    }
    const auto end = time_of(info["Completion Time"]);
    if (const auto stage = ends ? take_open(stages_, id, end) : std::nullopt) {
        add_attributes(info, {"Failure Reason"});
        log_.end_apart(*stage, std::max(*end, stage->time));
    }
}

void Application::start_or_end_task(const Object& event, bool ends) {
    const Object info = event.object("Task Info");
    const std::string id(info["Task ID"].text);
    if (const auto start = time_of(info["Launch Time"]); start && is_new(tasks_, id)) {
        add_attributes(info, {"Task ID", "Index", "Attempt", "Locality", "Speculative"});
        add_attributes(event, {"Stage ID", "Stage Attempt ID"});
        const std::string name = fmt::format("Task of stage {}", event["Stage ID"].text);
        tasks_.open[id] = log_.begin_apart(executor(info["Executor ID"].text, info["Host"].text).tasks,
                                           log_.catalog.region(name, "Spark task"), *start);
    } else if (!ends) {
        log_.count(Severity::notice, "task starts that are repeated or have no time, skipped");
    }
    const auto end = time_of(info["Finish Time"]);
    if (const auto task = ends ? take_open(tasks_, id, end) : std::nullopt) {
        add_task_metrics(log_, event, *task, std::max(*end, task->time));
        add_attributes(event, {"Task Type"});
        add_attributes(event.object("Task End Reason"), {"Reason", "Loss Reason", "Kill Reason", "Description"});
        log_.end_apart(*task, std::max(*end, task->time));
        if (info["Accumulables"].text.find('{') != std::string_view::npos) {
            log_.count(Severity::notice, "tasks whose accumulators are skipped");
        }
    }
}

/// An instant, on the executor that the event is about, with its short members as attributes.
void Application::add_other(std::string_view kind, const Object& event) {
    constexpr std::size_t longest_attribute = 256;
    const auto time = time_of(event["Timestamp"].present() ? event["Timestamp"] : event["time"]);
    if (!time) {
        log_.count(Severity::notice, "Spark events without a time, such as plans and resource profiles, skipped");
        return;
    }
    const Object about = event.object(event["Executor Info"].present() ? "Executor Info" : "Block Manager ID");
    const json::Token id = event["Executor ID"].present() ? event["Executor ID"] : about["Executor ID"];
    logs::TrackId track = application_track_;
    if (id.present()) {
        Executor& subject = executor(id.text, about["Host"].text);
        track = id.text == driver ? track : subject.tasks;
        subject.added = kind == "ExecutorAdded" ? time : subject.added;
        subject.removed = kind == "ExecutorRemoved" ? time : subject.removed;
    }
    if (kind == "ApplicationStart") {
        name_ = event["App Name"].text;
    }
    add_attributes(about, {"Total Cores"});
    for (const auto& [key, value] : event) {
        if (value.present() && !value.is_container() && value.text.size() <= longest_attribute && key != "Event" &&
            key != "Timestamp" && key != "time") {
            json::add_attribute(log_, key, value);
        }
    }
    log_.instant(track, *time, "Spark event", kind);
}

bool Application::is_new(const Runs& runs, const std::string& id) {
    return !runs.open.contains(id) && !runs.ended.contains(id);
}

std::optional<logs::Item> Application::take_open(Runs& runs, const std::string& id, std::optional<Nanoseconds> end) {
    if (runs.ended.contains(id)) {
        log_.count(Severity::notice, "ends of a " + runs.noun + " that had ended already, skipped");
        return std::nullopt;
    }
    if (!end || !runs.open.contains(id)) {
        log_.count(Severity::warning, runs.noun + " ends without a start or without a time, skipped");
        return std::nullopt;
    }
    runs.ended.insert(id);
    const logs::Item run = runs.open.extract(id).mapped();
    log_.count(Severity::warning, runs.noun + "s that end before they start, kept with no duration",
               *end < run.time ? 1 : 0);
    return run;
}

void Application::end_unfinished(const Runs& runs) {
    std::map<logs::TrackId, Nanoseconds> removals;
    for (const auto& [id, executor] : executors_) {
        removals[executor.tasks] = executor.removed.value_or(0);
    }
    for (const auto& [id, run] : runs.open) {
        log_.attribute("Unfinished", "true");
        log_.end_apart(run, removals[run.track] >= run.time ? removals[run.track] : log_.last());
    }
    log_.count(Severity::warning, runs.noun + "s that never end, ended with their executor or with the log",
               runs.open.size());
}

void Application::add_attributes(const Object& object, std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
        if (const json::Token value = object[key]; value.present()) {
            json::add_attribute(log_, key, value);
        }
    }
}

Trace Application::finish() {
    for (const Runs* runs : {&tasks_, &stages_, &jobs_}) {
        end_unfinished(*runs);
    }
    for (const auto& [id, executor] : executors_) {
        if (executor.added) {
            log_.tree[executor.tasks].lifetime = {*executor.added, executor.removed.value_or(log_.last())};
        }
    }
    const Ref<String> creator = log_.catalog.text(version_.empty() ? "Spark" : "Spark " + version_);
    const Ref<String> name = log_.catalog.text(name_);
    Trace trace = log_.finish({std::string(log_.catalog.definitions.strings[creator])}, 0);
    trace.anchor.description = trace.definitions.strings[name];
    return trace;
}

} // namespace froom::sources::spark
