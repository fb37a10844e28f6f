#pragma once

#include "sources/chrome/record.hpp"
#include "sources/log/log_builder.hpp"

namespace froom::sources::chrome {

/// What a profile of PyTorch says of its job: its rank, its steps, and its calls of NCCL, RCCL and gloo.
///
/// The profiler writes `distributedInfo` before the events, and the host's events before the device's.
class Pytorch {
public:
    explicit Pytorch(logs::LogBuilder& log) : log_(log) {}

    /// Takes the member `distributedInfo`.
    void describe(const json::Token& info);
    /// Takes each complete slice. Says what it transfers, if it is the one that really does.
    std::optional<logs::Transfer> observe(const Record& record, logs::TrackId track, Nanoseconds start, bool is_kernel);
    /// `is_profile` tells whether the file is one of PyTorch's at all.
    void finish(bool is_profile);

private:
    struct ProcessGroup {
        std::string backend;
        std::vector<std::uint32_t> ranks;
    };
    /// What the host knows of the kernel that has the same external id.
    struct HostCall {
        std::int64_t id = 0;
        Nanoseconds time = 0;
        std::uint64_t bytes = 0;
        std::uint32_t root = undefined32;
        std::optional<OTF2_CollectiveOp> op;
    };

    void note_host_call(const Record& record, Nanoseconds start);
    [[nodiscard]] HostCall host_call_of(const Record& kernel) const;
    std::optional<logs::Transfer> transfer_of(const Record& record, Nanoseconds start, bool is_kernel);
    /// The group's name, which is empty if the profile leaves it open.
    std::string group_of(const Record& record, bool is_kernel);
    [[nodiscard]] std::uint32_t rank_in_run(const std::string& group, std::uint32_t rank) const;
    logs::ProcessId process();

    logs::LogBuilder& log_;
    std::uint32_t rank_ = undefined32;
    std::string world_size_;
    std::map<std::string, ProcessGroup> groups_;
    std::map<std::string, std::string, std::less<>> only_groups_;
    std::optional<logs::ProcessId> process_;
    std::optional<logs::TrackId> main_thread_;
    io::ScratchArray<HostCall> host_calls_;
};

} // namespace froom::sources::chrome
