#include "sources/chrome/threads.hpp"

#include "model/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace froom::sources::chrome {
namespace {

constexpr std::int64_t after_all_threads = std::numeric_limits<std::int64_t>::max();

bool begins_with_digit(std::string_view id) {
    return !id.empty() && is_digit(id[0]);
}

/// Numbers that are not negative come first: the others are not real processes.
logs::Position position_of(std::string_view id) {
    return {0, (begins_with_digit(id) ? "" : "~") + std::string(id)};
}

std::string default_name(std::string_view noun, std::string_view id) {
    return begins_with_digit(id.substr(id.starts_with('-') ? 1 : 0)) ? fmt::format("{} {}", noun, id) : std::string(id);
}

/// As rocprof, PyTorch and TensorFlow name devices. TensorFlow's "/job:.../device:GPU:0 Compute" is the host's side.
bool names_device(const std::string& name) {
    static const RE2 pattern(R"(^(?:GPU ?\d|COPY$)|(?i:(?:^|\s)/(?:device:)?[gt]pu:\d+(?:$|/|\s+\()))");
    return RE2::PartialMatch(name, pattern);
}

bool names_stream(const std::string& name) {
    static const RE2 pattern(R"((?i)^stream ?#?\d)");
    return RE2::PartialMatch(name, pattern);
}

/// By PyTorch's categories. Other programs have a "kernel" on the CPU, but only a GPU's work names its stream.
bool is_gpu_work(const Record& record) {
    const std::string_view category = record.has.category.text;
    return category.starts_with("gpu_") ||
           ((category == "kernel" || category == "Kernel" || category == "Memcpy" || category == "Memset") &&
            record.argument("stream").present());
}

} // namespace

Threads::Process& Threads::find_process(const Record& record) {
    const std::string_view pid = record.has.pid.text;
    auto found = processes_.find(pid);
    if (found == processes_.end()) {
        found = processes_.emplace(pid, Process{tree_.add(logs::Process{"", {}, position_of(pid)})}).first;
    }
    return found->second;
}

Threads::Thread& Threads::find_thread(const Record& record) {
    const std::string_view pid = record.has.pid.text;
    const std::string_view tid = record.has.tid.text;
    Thread*& recent = recent_(tid, logs::Recent<Thread*>::hash(pid) << 1U);
    if (recent != nullptr && recent->pid == pid && recent->tid == tid) {
        return *recent;
    }
    Process& process = find_process(record);
    const auto [found, is_new] = process.threads.try_emplace(std::string(tid));
    if (is_new) {
        const logs::Track track{process.id, "", OTF2_LOCATION_TYPE_CPU_THREAD, position_of(tid)};
        found->second = {tree_.add(track), processes_.find(pid)->first, found->first};
    }
    recent = &found->second;
    return *recent;
}

logs::TrackId Threads::thread_of_slice(const Record& record) {
    Thread& thread = find_thread(record);
    thread.has_gpu_work = thread.has_gpu_work || is_gpu_work(record);
    return thread.track;
}

logs::TrackId Threads::counters(const Record& record) {
    Process& process = find_process(record);
    if (!process.counters) {
        process.counters =
            tree_.add(logs::Track{process.id, "Counters", OTF2_LOCATION_TYPE_METRIC, {after_all_threads, "Counters"}});
    }
    return *process.counters;
}

logs::TrackId Threads::async_slices(const Record& record) {
    Process& process = find_process(record);
    if (!process.async_slices) {
        process.async_slices =
            tree_.add(logs::Track{process.id, "Async", OTF2_LOCATION_TYPE_CPU_THREAD, {after_all_threads, "Async"}});
    }
    return *process.async_slices;
}

bool Threads::describe(const Record& record) {
    const std::string_view kind = record.has.name.text;
    const std::string_view name = trimmed(record.argument("name").text);
    const std::int64_t index = record.argument("sort_index").integer().value_or(0);
    if (kind == "process_name" || kind == "thread_name") {
        std::string& known = kind == "process_name" ? tree_[find_process(record).id].name : tree_[thread(record)].name;
        known = name.empty() ? known : name;
    } else if (kind == "process_labels") {
        find_process(record).labels = trimmed(record.argument("labels").text);
    } else if (kind == "process_sort_index") {
        tree_[find_process(record).id].position.index = index;
    } else if (kind == "thread_sort_index") {
        tree_[thread(record)].position.index = index;
    } else {
        return false;
    }
    return true;
}

void Threads::finish(Ref<SystemTreeNode> host) {
    for (const auto& [pid, process] : processes_) {
        tree_[process.id].node = host;
        finish(pid, process);
    }
}

void Threads::finish(const std::string& pid, const Process& process) {
    std::string& name = tree_[process.id].name;
    const bool is_device = names_device(name) || names_device(process.labels);
    const bool only_gpu_work = std::all_of(process.threads.begin(), process.threads.end(),
                                           [](const auto& entry) { return entry.second.has_gpu_work; });
    if (name.empty()) {
        name =
            pid.empty() ? "Global" : default_name(only_gpu_work && !process.threads.empty() ? "GPU" : "Process", pid);
    }
    if (!process.labels.empty()) {
        name += fmt::format(" ({})", process.labels);
    }
    for (const auto& [tid, thread] : process.threads) {
        logs::Track& track = tree_[thread.track];
        const bool is_stream = is_device || thread.has_gpu_work || names_stream(track.name.empty() ? tid : track.name);
        track.type = is_stream ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM : OTF2_LOCATION_TYPE_CPU_THREAD;
        if (track.name.empty()) {
            track.name = tid.empty() ? name : default_name(is_stream ? "Stream" : "Thread", tid);
        }
    }
}

} // namespace froom::sources::chrome
