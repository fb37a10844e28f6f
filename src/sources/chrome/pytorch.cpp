#include "sources/chrome/pytorch.hpp"

#include "model/text.hpp"

#include <fmt/core.h>

namespace froom::sources::chrome {
namespace {

/// External ids count the operators, so those of a call and its kernel are rarely this far apart.
constexpr std::uint64_t host_call_slots = 1U << 24U;

std::uint32_t rank_in(const json::Token& token) {
    return whole_number<std::uint32_t>(token.id_text()).value_or(undefined32);
}

/// The numbers in a text such as "[0, 1, 2]", up to the first `]`, or the dots of a list that is cut short.
template <class Number>
std::vector<Number> leading_numbers(std::string_view text) {
    std::vector<Number> numbers;
    text = text.substr(0, std::min(text.find(']'), text.find("..")));
    for (std::size_t at = text.find_first_of("0123456789"); at != std::string_view::npos;) {
        const char* end = std::from_chars(&text[at], text.data() + text.size(), numbers.emplace_back()).ptr;
        at = text.find_first_of("0123456789", static_cast<std::size_t>(end - text.data()));
    }
    return numbers;
}

/// For the names of both c10 ("BFloat16") and C++ ("long int"). 0 if it is not known.
std::uint64_t element_size(std::string_view type) {
    static constexpr std::array<std::pair<std::string_view, std::uint64_t>, 17> sizes{{{"complex<double", 16},
                                                                                       {"complexdouble", 16},
                                                                                       {"complex", 8},
                                                                                       {"float8", 1},
                                                                                       {"int8", 1},
                                                                                       {"16", 2},
                                                                                       {"64", 8},
                                                                                       {"half", 2},
                                                                                       {"short", 2},
                                                                                       {"double", 8},
                                                                                       {"long", 8},
                                                                                       {"float", 4},
                                                                                       {"int", 4},
                                                                                       {"char", 1},
                                                                                       {"byte", 1},
                                                                                       {"bool", 1},
                                                                                       {"", 0}}};
    const std::string name = lower_case(type);
    return std::find_if(sizes.begin(), sizes.end(),
                        [&](const auto& entry) { return name.find(entry.first) != std::string::npos; })
        ->second;
}

/// Of a call's first tensor, if shapes were recorded.
std::uint64_t input_bytes(const Record& record) {
    const std::string_view types = record.argument("Input type").text;
    std::uint64_t bytes = element_size(types.substr(0, types.find(',')));
    for (const std::uint64_t extent : leading_numbers<std::uint64_t>(record.argument("Input Dims").text)) {
        bytes *= extent;
    }
    return bytes;
}

std::uint64_t message_bytes(const Record& record, std::string_view elements) {
    return whole_number<std::uint64_t>(record.argument(elements).text).value_or(0) *
           element_size(record.argument("dtype").text);
}

bool is_ccl_kernel(const Record& record) {
    const std::string_view name = record.has.name.text.substr(0, 24);
    return logs::is_ccl_kernel_name(name) ||
           (name.find("ccl") != std::string_view::npos && record.argument("Collective name").present());
}

} // namespace

void Pytorch::describe(const json::Token& info) {
    const auto add_group = [&](const json::Token& config) {
        std::string name;
        ProcessGroup group;
        json::for_each_member(config, [&](std::string_view key, const json::Token& value) {
            name = key == "pg_name" ? value.text : name;
            group.backend = key == "backend_config" ? value.text : group.backend;
            if (key == "ranks") {
                group.ranks = leading_numbers<std::uint32_t>(value.text);
            }
        });
        groups_[name] = std::move(group);
    };
    json::for_each_member(info, [&](std::string_view key, const json::Token& value) {
        rank_ = key == "rank" ? rank_in(value) : rank_;
        world_size_ = key == "world_size" ? value.id_text() : world_size_;
        if (json::Cursor cursor(value.text); key == "pg_config" && value.kind == json::Token::Kind::array) {
            for (cursor.take('['); !cursor.take(']'); cursor.end_element(']')) {
                add_group(cursor.value());
            }
        }
    });
}

std::optional<logs::Transfer> Pytorch::observe(const Record& record, logs::TrackId track, Nanoseconds start,
                                               bool is_kernel) {
    const std::string_view name = record.has.name.text;
    const std::string_view category = record.has.category.text;
    if (is_kernel) {
        return is_ccl_kernel(record) ? transfer_of(record, start, true) : std::nullopt;
    }
    if (category.starts_with("gpu_") || category == "Trace" || category == "cuda_sync" || category == "overhead") {
        return std::nullopt;
    }
    if (!process_) {
        process_ = log_.tree[track].process;
    }
    log_.ranks.note_step(name, start);
    if (name.starts_with("ProfilerStep#") || (!main_thread_ && record.has.pid.text == record.has.tid.text)) {
        main_thread_ = track;
    }
    if (name == "record_param_comms" || name.starts_with("nccl:")) {
        note_host_call(record, start);
    } else if (name.starts_with("gloo:") || (name.starts_with("mpi:") && rank_ != undefined32)) {
        return transfer_of(record, start, false);
    }
    return std::nullopt;
}

void Pytorch::note_host_call(const Record& record, Nanoseconds start) {
    if (const auto id = record.argument("External id").integer()) {
        const std::string_view name = record.argument("Collective name").text;
        // For an operation with a root, "Rank" is that root.
        host_calls_.set(static_cast<std::uint64_t>(*id) % host_call_slots,
                        {*id, start, input_bytes(record), rank_in(record.argument("Rank")),
                         logs::collective_named(name.empty() ? record.has.name.text : name)});
    }
}

Pytorch::HostCall Pytorch::host_call_of(const Record& kernel) const {
    const std::int64_t id = kernel.argument("External id").integer().value_or(0);
    const HostCall call = host_calls_.get(static_cast<std::uint64_t>(id) % host_call_slots);
    return id != 0 && call.id == id ? call : HostCall();
}

std::optional<logs::Transfer> Pytorch::transfer_of(const Record& record, Nanoseconds start, bool is_kernel) {
    const HostCall host = is_kernel ? host_call_of(record) : HostCall{0, 0, input_bytes(record)};
    const std::string_view stated = record.argument("Collective name").text;
    const std::string group = group_of(record, is_kernel);
    logs::Transfer transfer{.issued = host.id != 0 ? host.time : start};
    transfer.sent = stated.empty() ? host.bytes : message_bytes(record, "In msg nelems");
    transfer.received = stated.empty() ? host.bytes : message_bytes(record, "Out msg nelems");
    auto op =
        stated.empty() && host.op ? host.op : logs::collective_named(stated.empty() ? record.has.name.text : stated);
    // NCCL makes an all-to-all of sends and receives.
    const bool is_unnamed = !op && is_kernel && stated.empty() && group.empty();
    op = is_unnamed ? OTF2_COLLECTIVE_OP_ALLTOALL : op;
    if (op) {
        transfer.op = *op;
        transfer.set_root(rank_in_run(group, host.root), rank_);
    } else {
        transfer.type = stated == "send" ? EventType::MpiSend : EventType::MpiRecv;
        transfer.peer = rank_in_run(group, rank_in(record.argument(stated == "send" ? "Dst Rank" : "Src Rank")));
        if (transfer.peer == undefined32) {
            log_.count(Severity::notice,
                       "sends and receives whose peer the profile does not name, kept as plain calls");
            return std::nullopt;
        }
    }
    // Each process group has a stream of its own.
    const std::string name = !group.empty() ? "Process group " + group
                             : is_kernel    ? fmt::format("NCCL on stream {}", record.has.tid.text)
                                            : "gloo";
    transfer.process = process();
    transfer.comm = log_.ranks.shared({name, process_group_paradigm, group.empty()}, transfer.process);
    return transfer;
}

std::string Pytorch::group_of(const Record& record, bool is_kernel) {
    for (const std::string_view key : {"Process Group Name", "Process Group ID"}) {
        if (std::string name(record.argument(key).text); !name.empty()) {
            if (const auto [group, is_new] = groups_.try_emplace(name); is_new) {
                group->second.ranks = leading_numbers<std::uint32_t>(record.argument("Process Group Ranks").text);
            }
            return name;
        }
    }
    const std::string_view backend = is_kernel ? "ccl" : record.has.name.text.substr(0, record.has.name.text.find(':'));
    const auto [only, is_new] =
        only_groups_.try_emplace(std::string(backend), groups_.empty() && !is_kernel ? "0" : "");
    const ProcessGroup* first = nullptr;
    for (auto group = groups_.begin(); is_new && group != groups_.end(); ++group) {
        if (group->second.backend.find(backend) == std::string::npos) {
            continue;
        }
        // gloo's calls are made one after the other, so its groups of the same ranks can be taken for one.
        if (first != nullptr && (is_kernel || first->ranks != group->second.ranks)) {
            return only->second = "";
        }
        only->second = first == nullptr ? group->first : only->second;
        first = &group->second;
    }
    return only->second;
}

std::uint32_t Pytorch::rank_in_run(const std::string& group, std::uint32_t rank) const {
    const auto found = groups_.find(group);
    if (found == groups_.end() || found->second.ranks.empty()) {
        return group == "0" ? rank : undefined32;
    }
    return rank < found->second.ranks.size() ? found->second.ranks[rank] : undefined32;
}

logs::ProcessId Pytorch::process() {
    if (!process_) {
        process_ = log_.tree.add(logs::Process{"Host", {}, {std::numeric_limits<std::int64_t>::min()}});
    }
    return *process_;
}

void Pytorch::finish(bool is_profile) {
    // The first process drives the devices, and its first thread is the master. The profiler sorts both by their ids,
    // which puts rows of its own and threads with negative ids before them.
    constexpr std::int64_t first = std::numeric_limits<std::int64_t>::min();
    if (process_ && (is_profile || rank_ != undefined32)) {
        log_.tree[*process_].position.index = first;
        if (main_thread_) {
            log_.tree[*main_thread_].position.index = first;
        }
    }
    log_.ranks.part_of("PyTorch " + world_size_);
    if (rank_ != undefined32 && !log_.empty()) {
        log_.tree[process()].rank = rank_;
        log_.ranks.enrol(process());
    }
}

} // namespace froom::sources::chrome
