#include "model/text.hpp"
#include "sources/nsight/readers.hpp"

namespace froom::sources::nsight {
namespace {

/// A rank or tag. Wildcards and MPI_PROC_NULL are negative.
std::uint32_t mpi_number(std::optional<std::int64_t> value) {
    return value && *value >= 0 && *value <= std::numeric_limits<std::int32_t>::max()
               ? static_cast<std::uint32_t>(*value)
               : undefined32;
}

/// A call has a row for each of its requests, and MPI_Sendrecv one for each direction unless they are alike.
struct MpiRow {
    Timed call;
    std::uint64_t order = 0;
    Ref<Region> region;
    std::uint32_t peer = undefined32;
    std::uint32_t tag = undefined32;
    std::int64_t comm_handle = 0;
    std::optional<std::int64_t> comm_uid, size, received, request;

    [[nodiscard]] auto of_call() const {
        return std::tuple(pid_of(call.global_id), call.start, call.global_id, call.end, region);
    }
    friend bool operator<(const MpiRow& a, const MpiRow& b) {
        return std::pair(a.of_call(), a.order) < std::pair(b.of_call(), b.order);
    }
};

/// What a function does, by its name.
struct MpiFunction {
    enum class Role : std::uint8_t { other, send, receive, exchange, collective, start, wait_all, wait_any };

    explicit MpiFunction(std::string_view spelling) {
        const std::string name = lower_case(spelling);
        const auto has = [&](std::string_view word) { return name.find(word) != std::string::npos; };
        is_persistent = name.ends_with("_init");
        is_immediate = name.starts_with("mpi_i");
        if (const auto named = logs::collective_named(name); named && !has("neighbor") && !has("_local")) {
            role = Role::collective;
            op = *named;
        } else if (has("sendrecv")) {
            role = is_immediate ? Role::other : Role::exchange;
        } else if (has("send") || has("recv")) {
            role = has("send") ? Role::send : Role::receive;
        } else if (name.starts_with("mpi_wait")) {
            role = has("any") || has("some") ? Role::wait_any : Role::wait_all;
        } else if (name.starts_with("mpi_start")) {
            role = Role::start;
        }
    }

    Role role = Role::other;
    OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
    bool is_immediate = false;
    bool is_persistent = false;
};

/// The communicators of the file's ranks. Each rank knows only its own number in them.
class MpiCommunicators {
public:
    struct Membership {
        Ref<Comm> comm;
        std::uint32_t member = 0;
    };

    explicit MpiCommunicators(Capture& capture) : capture_(capture) {
        std::map<std::uint32_t, std::vector<Described>> of_rank;
        capture.database.scan("MPI_COMMUNICATORS",
                              {"rank", "timestamp", "commHandle", "parentHandle", "localRank", "size", "groupRoot",
                               "groupRootUid", "commUid"},
                              [&](const Row& row) { of_rank[mpi_number(row.integer(0))].push_back(described(row)); });
        for (const auto& [pid, rank] : capture.mpi_ranks()) {
            worlds_[pid] = {capture.log.ranks.shared({"MPI_COMM_WORLD", OTF2_PARADIGM_MPI}, capture.process(pid)),
                            rank};
            if (const auto rows = of_rank.find(rank); rows != of_rank.end()) {
                define(pid, rows->second);
                worlds_.erase(pid);
            }
        }
    }

    /// Takes each row before the first `find`. A process that describes no communicator is taken to use
    /// MPI_COMM_WORLD, as long as it uses only one.
    void observe(const MpiRow& row) {
        const Pid pid = pid_of(row.call.global_id);
        const std::pair id(row.comm_handle, row.comm_uid);
        if (only_ids_.try_emplace(pid, id).first->second != id) {
            worlds_.erase(pid);
        }
    }

    /// A handle is used again once its communicator is freed.
    [[nodiscard]] std::optional<Membership> find(const MpiRow& row) const {
        const Pid pid = pid_of(row.call.global_id);
        if (const auto found = row.comm_uid ? by_uid_.find({pid, *row.comm_uid}) : by_uid_.end();
            found != by_uid_.end()) {
            return found->second;
        }
        if (const auto found = by_handle_.find({pid, row.comm_handle}); found != by_handle_.end()) {
            const auto later = found->second.upper_bound(row.call.end);
            const Membership& current = (later == found->second.begin() ? later : std::prev(later))->second;
            return current.comm.defined() ? std::optional(current) : std::nullopt;
        }
        if (const auto world = worlds_.find(pid); world != worlds_.end()) {
            capture_.log.count(Severity::notice, "MPI calls on a rank's only communicator, taken for MPI_COMM_WORLD");
            return world->second;
        }
        return std::nullopt;
    }

private:
    struct Described {
        Nanoseconds time = 0;
        std::optional<std::int64_t> handle, uid;
        bool has_parent = false;
        std::uint32_t member = undefined32;
        std::int64_t size = 0;
        /// The same on all members. Empty if the row does not tell.
        std::string name;
    };

    static Described described(const Row& row) {
        Described comm{row.integer(1).value_or(0),
                       row.integer(2),
                       row.integer(8),
                       row.integer(3).value_or(0) != 0,
                       mpi_number(row.integer(4)),
                       row.integer(5).value_or(0)};
        if (comm.size == 1) {
            comm.name = fmt::format("MPI communicator of rank {}", row.integer(0).value_or(0));
        } else if (comm.uid) {
            comm.name = fmt::format("MPI communicator {:x}", static_cast<std::uint64_t>(*comm.uid));
        } else if (row.integer(6) && row.integer(7)) {
            comm.name = fmt::format("MPI communicator {}.{}", *row.integer(6), *row.integer(7));
        }
        return comm;
    }

    void define(Pid pid, const std::vector<Described>& comms) {
        const Membership world = worlds_.at(pid);
        const auto largest = std::min_element(comms.begin(), comms.end(), [](const Described& a, const Described& b) {
            return std::tie(b.size, a.has_parent, a.time) < std::tie(a.size, b.has_parent, b.time);
        });
        for (const Described& comm : comms) {
            Membership membership;
            if (&comm == &*largest && !comm.has_parent && (comm.member == world.member || comm.member == undefined32)) {
                membership = world;
            } else if (!comm.name.empty() && comm.member != undefined32) {
                membership = {
                    capture_.log.ranks.shared({comm.name, OTF2_PARADIGM_MPI}, capture_.process(pid), comm.member),
                    comm.member};
            }
            if (comm.uid && membership.comm.defined()) {
                by_uid_[{pid, *comm.uid}] = membership;
            }
            if (comm.handle) {
                by_handle_[{pid, *comm.handle}][comm.time] = membership;
            }
        }
    }

    Capture& capture_;
    std::map<Pid, Membership> worlds_;
    std::map<Pid, std::pair<std::int64_t, std::optional<std::int64_t>>> only_ids_;
    std::map<std::pair<Pid, std::int64_t>, Membership> by_uid_;
    std::map<std::pair<Pid, std::int64_t>, std::map<Nanoseconds, Membership>> by_handle_;
};

/// Follows the calls of each process in the order of time, since requests are known only by handles that are reused.
class MpiReader {
public:
    explicit MpiReader(Capture& capture) : capture_(capture), log_(capture.log), comms_(capture) {}

    void read() {
        load("MPI_P2P_EVENTS", "remoteRank");
        load("MPI_COLLECTIVES_EVENTS", "rootRank");
        load("MPI_START_WAIT_EVENTS", "");
        load("MPI_OTHER_EVENTS", "");
        for (auto row = rows_.next(); row;) {
            const MpiRow first = *row;
            const Definitions& definitions = log_.catalog.definitions;
            const MpiFunction& function =
                functions_
                    .try_emplace(first.region, definitions.strings[definitions.regions.rows[first.region.id].name])
                    .first->second;
            thread_ = capture_.thread(first.call.global_id);
            const logs::Item slice = log_.begin_slice(thread_, first.region, first.call.start);
            for (bool is_first = true, is_last = false; !is_last; is_first = false) {
                const MpiRow current = *std::exchange(row, rows_.next());
                is_last = !row || row->of_call() != first.of_call();
                add(current, function, is_first, is_last);
            }
            log_.end_apart(slice, first.call.end);
            if (!row || pid_of(row->call.global_id) != pid_of(first.call.global_id)) {
                log_.count(Severity::notice, unobserved, open_.size());
                open_.clear();
                persistent_.clear();
            }
        }
    }

private:
    using Role = MpiFunction::Role;
    static constexpr std::string_view unobserved = "MPI requests whose completion was not recorded";

    struct Operation {
        logs::Transfer transfer;
        std::uint32_t tag = 0;
        /// These are set when it is posted.
        std::uint64_t request = 0;
        std::uint64_t shared_call = 0;
        logs::TrackId thread{};
        Nanoseconds posted = 0;
    };

    void load(const std::string& table, std::string_view peer) {
        capture_.database.scan(table,
                               {"start", "end", "globalTid", "textId", peer, "tag", "commHandle", "commUid", "size",
                                "recvSize", "requestHandle"},
                               [&](const Row& row) {
                                   if (const auto call = capture_.timed(row)) {
                                       const MpiRow loaded{*call,
                                                           ++loaded_,
                                                           capture_.region(row.integer(3), "MPI"),
                                                           mpi_number(row.integer(4)),
                                                           mpi_number(row.integer(5)),
                                                           row.integer(6).value_or(0),
                                                           row.integer(7),
                                                           row.integer(8),
                                                           row.integer(9),
                                                           row.integer(10)};
                                       if (!peer.empty()) {
                                           comms_.observe(loaded);
                                       }
                                       rows_.add(loaded);
                                   }
                               });
    }

    void add(const MpiRow& row, const MpiFunction& function, bool is_first, bool is_last) {
        const std::int64_t handle = row.request.value_or(0);
        if (function.role == Role::exchange) {
            if (is_first) {
                transfer(row, function, EventType::MpiSend);
            }
            if (is_last) {
                transfer(row, function, EventType::MpiRecv);
            }
        } else if (function.role == Role::start) {
            if (const auto found = persistent_.find(handle); found != persistent_.end()) {
                retire(handle, row.call.start);
                post(handle, found->second, row.call);
            }
        } else if (function.role == Role::wait_all || (function.role == Role::wait_any && is_first && is_last)) {
            if (const auto waited = open_.extract(handle)) {
                complete(waited.mapped(), thread_, row.call.end);
            }
        } else if (function.role == Role::collective) {
            transfer(row, function, EventType::MpiCollectiveEnd);
        } else if (function.role == Role::send || function.role == Role::receive) {
            transfer(row, function, function.role == Role::send ? EventType::MpiSend : EventType::MpiRecv);
        }
    }

    std::optional<Operation> operation_of(const MpiRow& row, const MpiFunction& function, EventType type) {
        const bool is_collective = type == EventType::MpiCollectiveEnd;
        if (!is_collective && (row.peer == undefined32 || row.tag == undefined32)) {
            log_.count(Severity::notice, "MPI messages whose peer or tag is a wildcard or none, kept as plain calls");
            return std::nullopt;
        }
        const auto membership = comms_.find(row);
        if (!membership) {
            log_.count(Severity::warning,
                       "MPI calls on a communicator that the export does not describe, kept as plain calls");
            return std::nullopt;
        }
        const auto bytes = [](std::optional<std::int64_t> size) {
            return static_cast<std::uint64_t>(std::max<std::int64_t>(size.value_or(0), 0));
        };
        logs::Transfer made{type,
                            function.op,
                            membership->comm,
                            capture_.process(pid_of(row.call.global_id)),
                            is_collective ? undefined32 : row.peer,
                            bytes(row.size ? row.size : row.received),
                            bytes(row.received ? row.received : row.size),
                            row.call.start};
        if (is_collective) {
            made.set_root(row.peer, membership->member);
        }
        return Operation{made, row.tag};
    }

    void transfer(const MpiRow& row, const MpiFunction& function, EventType type) {
        const std::int64_t handle = row.request.value_or(0);
        if (function.is_immediate || function.is_persistent) {
            retire(handle, row.call.start);
            persistent_.erase(handle);
        }
        const auto operation = operation_of(row, function, type);
        if (!operation) {
            return;
        }
        const logs::Transfer& made = operation->transfer;
        if (function.is_persistent) {
            persistent_.emplace(handle, *operation);
        } else if (function.is_immediate) {
            post(handle, *operation, row.call);
        } else if (type == EventType::MpiSend) {
            log_.send(thread_, row.call.start, made.comm, made.peer, row.tag, made.sent);
        } else if (type == EventType::MpiRecv) {
            log_.receive(thread_, row.call.end, made.comm, made.peer, row.tag, made.received);
        } else {
            const std::uint64_t call = log_.share(row.call.start, row.call.end, made);
            log_.event(thread_, row.call.start, EventType::MpiCollectiveBegin, {call});
            log_.event(thread_, row.call.end, type, {made.op, made.comm.id, made.peer, made.sent, made.received, call});
        }
    }

    void post(std::int64_t handle, Operation operation, const Timed& call) {
        logs::Transfer& made = operation.transfer;
        made.issued = call.start;
        operation.request = ++requests_;
        operation.thread = thread_;
        operation.posted = call.start;
        if (made.type == EventType::MpiSend) {
            log_.event(thread_, call.start, EventType::MpiIsend,
                       {made.peer, made.comm.id, operation.tag, made.sent, requests_});
        } else if (made.type == EventType::MpiRecv) {
            log_.event(thread_, call.start, EventType::MpiIrecvRequest, {requests_});
        } else {
            operation.shared_call = log_.share(call.start, call.end, made);
            log_.event(thread_, call.start, EventType::NonBlockingCollectiveRequest,
                       {requests_, operation.shared_call});
        }
        open_.emplace(handle, operation);
    }

    void complete(const Operation& operation, logs::TrackId thread, Nanoseconds time) {
        const logs::Transfer& made = operation.transfer;
        if (made.type == EventType::MpiSend) {
            log_.event(thread, time, EventType::MpiIsendComplete, {operation.request});
        } else if (made.type == EventType::MpiRecv) {
            log_.event(thread, time, EventType::MpiIrecv,
                       {made.peer, made.comm.id, operation.tag, made.received, operation.request});
        } else {
            log_.event(
                thread, time, EventType::NonBlockingCollectiveComplete,
                {made.op, made.comm.id, made.peer, made.sent, made.received, operation.request, operation.shared_call});
        }
    }

    /// A handle that comes again was completed unseen, by a test. Sends that complete at once even share one handle.
    void retire(std::int64_t handle, Nanoseconds now) {
        if (const auto earlier = open_.extract(handle)) {
            const Operation& operation = earlier.mapped();
            const bool is_send = operation.transfer.type == EventType::MpiSend;
            log_.count(Severity::notice, unobserved);
            complete(operation, is_send ? operation.thread : thread_, is_send ? operation.posted : now);
        }
    }

    Capture& capture_;
    logs::LogBuilder& log_;
    MpiCommunicators comms_;
    io::ExternalSort<MpiRow> rows_;
    std::uint64_t loaded_ = 0;
    std::uint64_t requests_ = 0;
    std::map<Ref<Region>, MpiFunction> functions_;
    /// Of the call and the process at hand.
    logs::TrackId thread_{};
    std::unordered_map<std::int64_t, Operation> open_;
    std::unordered_map<std::int64_t, Operation> persistent_;
};

} // namespace

void read_mpi(Capture& capture) {
    MpiReader(capture).read();
}

} // namespace froom::sources::nsight
