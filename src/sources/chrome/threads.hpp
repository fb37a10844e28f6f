#pragma once

#include "sources/chrome/record.hpp"
#include "sources/log/tree.hpp"

namespace froom::sources::chrome {

/// The processes and threads of one file. Their ids are compared as text, so 7 and "7" are one.
class Threads {
public:
    explicit Threads(logs::Tree& tree) : tree_(tree) {}

    logs::TrackId thread(const Record& record) { return find_thread(record).track; }
    /// The same, for a slice, whose category may show that the thread is a stream of a GPU.
    logs::TrackId thread_of_slice(const Record& record);
    logs::TrackId counters(const Record& record);
    logs::TrackId async_slices(const Record& record);

    /// Takes a metadata record. False if it is of no kind that names or orders anything.
    bool describe(const Record& record);

    /// Gives everything its final name and type.
    void finish(Ref<SystemTreeNode> host);

private:
    struct Thread {
        logs::TrackId track{};
        /// The keys that lead here.
        std::string_view pid;
        std::string_view tid;
        bool has_gpu_work = false;
    };
    struct Process {
        logs::ProcessId id{};
        std::string labels;
        std::map<std::string, Thread, std::less<>> threads;
        std::optional<logs::TrackId> counters;
        std::optional<logs::TrackId> async_slices;
    };

    Process& find_process(const Record& record);
    Thread& find_thread(const Record& record);
    void finish(const std::string& pid, const Process& process);

    logs::Tree& tree_;
    std::map<std::string, Process, std::less<>> processes_;
    logs::Recent<Thread*> recent_;
};

} // namespace froom::sources::chrome
