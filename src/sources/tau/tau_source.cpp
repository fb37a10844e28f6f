#include "sources/tau/tau_source.hpp"

#include "sources/companions.hpp"
#include "sources/log/ordered_track.hpp"
#include "sources/tau/event_types.hpp"
#include "sources/text_input.hpp"

#include <cstring>

namespace froom::sources {
namespace tau {
namespace {

struct Record {
    std::int32_t event;
    std::uint16_t node;
    std::uint16_t thread;
    std::int64_t parameter;
    std::uint64_t microseconds;

    static Record at(const char* bytes, bool is_swapped) {
        Record record{};
        std::memcpy(&record, bytes, sizeof record);
        if (!is_swapped) {
            return record;
        }
        return {static_cast<std::int32_t>(__builtin_bswap32(static_cast<std::uint32_t>(record.event))),
                __builtin_bswap16(record.node), __builtin_bswap16(record.thread),
                static_cast<std::int64_t>(__builtin_bswap64(static_cast<std::uint64_t>(record.parameter))),
                __builtin_bswap64(record.microseconds)};
    }
    /// EV_INIT is told by its parameter, since merging renumbers the events.
    static bool opens(std::string_view bytes, bool is_swapped) {
        const Record first = bytes.size() < sizeof(Record) ? Record() : at(bytes.data(), is_swapped);
        return first.parameter == 3 && first.event >= 0 && first.event < (1 << 24);
    }
    [[nodiscard]] std::uint32_t bits(unsigned first, unsigned count) const {
        return static_cast<std::uint32_t>(static_cast<std::uint64_t>(parameter) >> first) & ((1U << count) - 1);
    }
};
static_assert(sizeof(Record) == 24);

/// Follows the threads of a trace through their records.
class Converter {
public:
    Converter(logs::LogBuilder& log, EventTypes& types) : log_(log), types_(types) { log.ranks.part_of("TAU"); }

    /// Returns what is wrong with the record, or null.
    const char* add(const Record& record) {
        constexpr std::uint64_t year = std::uint64_t{366} * 24 * 3600 * 1'000'000;
        constexpr std::uint64_t latest = 140 * year;
        Definition* type = types_.find(record.event);
        if (type == nullptr && (record.event < first_own_event || record.event > last_own_event)) {
            return "has an event that the .edf file does not define";
        }
        if (type == nullptr || type->kind == Definition::Kind::other || type->kind == Definition::Kind::bookkeeping) {
            ++(type != nullptr && type->kind == Definition::Kind::bookkeeping ? bookkeeping_ : unknown_);
            return nullptr;
        }
        const std::uint64_t start = start_.value_or(record.microseconds);
        if (record.microseconds > std::min(latest, start + year) || record.microseconds + year < start) {
            return "has a time that is years from the others";
        }
        start_ = start;
        return add(thread_of(record), *type, record, static_cast<Nanoseconds>(record.microseconds * 1000));
    }

    Trace finish() {
        for (auto& [key, thread] : threads_) {
            end_trigger(thread);
            thread.track.finish();
        }
        log_.count(Severity::notice, "records of TAU's own bookkeeping, skipped", bookkeeping_);
        log_.count(Severity::notice, "items of metadata, skipped since they hold user names and commands", metadata_);
        log_.count(Severity::warning, "records of a kind that is not read, such as one-sided messages, skipped",
                   unknown_);
        log_.count(Severity::notice,
                   "collectives kept as plain calls, since TAU does not record on which of the communicators they are",
                   plain_collectives_);
        return log_.finish({"TAU"});
    }

private:
    /// TAU's own events, not all of which its .edf files list.
    static constexpr std::int32_t first_own_event = 60000;
    static constexpr std::int32_t last_own_event = 70100;

    struct Node {
        logs::ProcessId process{};
        Ref<Comm> world;
    };
    struct Thread {
        Node& node;
        logs::OrderedTrack track;
        /// The trigger whose records are passing, how many have passed, and when the first did.
        Definition* trigger = nullptr;
        unsigned passed = 0;
        Nanoseconds triggered = 0;
    };

    Thread& thread_of(const Record& record) {
        const std::uint32_t key = std::uint32_t{record.node} << 16U | record.thread;
        if (recent_ != nullptr && recent_key_ == key) {
            return *recent_;
        }
        auto found = threads_.find(key);
        if (found == threads_.end()) {
            const auto [node, is_new] = nodes_.try_emplace(record.node);
            if (is_new) {
                node->second.process =
                    log_.tree.add(logs::Process{fmt::format("Rank {}", record.node), {}, {record.node}, record.node});
            }
            const std::string name = record.thread == 0 ? "Master thread" : fmt::format("Thread {}", record.thread);
            const logs::Track track{node->second.process, name, OTF2_LOCATION_TYPE_CPU_THREAD, {record.thread}};
            found = threads_.emplace(key, Thread{node->second, {log_, track}}).first;
        }
        recent_key_ = key;
        return *(recent_ = &found->second);
    }

    Ref<Comm> world_of(Node& node) {
        if (!node.world.defined()) {
            node.world = log_.ranks.shared({"MPI_COMM_WORLD", OTF2_PARADIGM_MPI}, node.process);
        }
        return node.world;
    }

    const char* add(Thread& thread, Definition& type, const Record& record, Nanoseconds time) {
        using enum Definition::Kind;
        if (thread.trigger != &type) {
            end_trigger(thread);
        }
        if (type.kind == timer) {
            return enter_or_leave(thread, type, record.parameter, time);
        }
        if (type.kind == send || type.kind == receive) {
            thread.track.put(time, type.kind == send ? EventType::MpiSend : EventType::MpiRecv,
                             {record.bits(24, 8) | record.bits(56, 8) << 8U, world_of(thread.node).id,
                              record.bits(16, 8) | record.bits(48, 8) << 8U,
                              record.bits(0, 16) | record.bits(32, 10) << 16U});
        } else if (type.kind == counter || (thread.passed == 0 && record.parameter != 0)) {
            add_value(thread, type, record.parameter, time);
        } else if (thread.passed == 2 && record.parameter == 0) {
            end_trigger(thread);
        } else if (thread.passed == 0) {
            thread.trigger = &type;
            thread.passed = 1;
            thread.triggered = time;
        } else {
            thread.passed = 2;
            add_value(thread, type, record.parameter, time);
        }
        return nullptr;
    }

    const char* enter_or_leave(Thread& thread, Definition& timer, std::int64_t direction, Nanoseconds time) {
        if (direction != 1 && direction != -1) {
            return "neither enters nor leaves its timer";
        }
        const Ref<Region> region = types_.region(timer);
        if (direction == -1) {
            thread.track.leave(time, thread.track.depth_of(region.id));
            return nullptr;
        }
        thread.track.enter(time, {region, region.id});
        if (timer.is_mpi()) {
            const Ref<Comm> world = world_of(thread.node);
            if (timer.collective &&
                (types_.makes_communicators() || !thread.track.begin_collective(time, {*timer.collective, world}))) {
                ++plain_collectives_;
            }
        }
        return nullptr;
    }

    /// A zero that nothing follows is a value.
    void end_trigger(Thread& thread) {
        if (thread.passed == 1) {
            add_value(thread, *thread.trigger, 0, thread.triggered);
        }
        thread.trigger = nullptr;
        thread.passed = 0;
    }

    void add_value(Thread& thread, Definition& type, std::int64_t value, Nanoseconds time) {
        // Metadata has the value 1, so another tells of a user event that merely has such a name.
        if (type.kind == Definition::Kind::metadata && (value == 0 || value == 1)) {
            if (constexpr std::string_view key = "Hostname | "; type.name.starts_with(key)) {
                log_.tree[thread.node.process].node = log_.catalog.host(type.name.substr(key.size()));
            } else {
                ++metadata_;
            }
            return;
        }
        if (auto* collective = thread.track.collective();
            collective != nullptr && type.name.starts_with("Message size for") && value > 0) {
            collective->sent = collective->received = static_cast<std::uint64_t>(value);
        }
        log_.value(Value::of(value));
        thread.track.sample(time, types_.metric(type));
    }

    logs::LogBuilder& log_;
    EventTypes& types_;
    std::map<std::uint16_t, Node> nodes_;
    std::map<std::uint32_t, Thread> threads_;
    Thread* recent_ = nullptr;
    std::uint32_t recent_key_ = 0;
    std::optional<std::uint64_t> start_;
    std::uint64_t unknown_ = 0;
    std::uint64_t bookkeeping_ = 0;
    std::uint64_t metadata_ = 0;
    std::uint64_t plain_collectives_ = 0;
};

void read_records(const std::string& path, bool salvage, Converter& converter, logs::LogBuilder& log, Pass& pass) {
    // Records from before MPI_Init may not know their node yet.
    const auto node = tau_node_of(path);
    TextInput input(path);
    std::string bytes;
    std::uint64_t number = 0;
    std::uint64_t reported = 0;
    bool is_swapped = false;
    for (std::string_view block; !(block = input.next_block()).empty();) {
        bytes.append(block);
        is_swapped = number == 0 ? Record::opens(bytes, true) : is_swapped;
        std::size_t at = 0;
        for (; at + sizeof(Record) <= bytes.size(); at += sizeof(Record)) {
            Record record = Record::at(&bytes[at], is_swapped);
            record.node = node.value_or(record.node);
            ++number;
            if (const char* fault = converter.add(record); fault != nullptr && salvage) {
                log.count(Severity::loss, "records that cannot be read, skipped");
            } else if (fault != nullptr) {
                throw Damage(
                    fmt::format("{}, record {} (byte {}) {}.", path, number, (number - 1) * sizeof(Record), fault),
                    "--salvage skips such records.");
            }
        }
        bytes.erase(0, at);
        pass.advance(input.file_position() - std::exchange(reported, input.file_position()));
    }
    if (!bytes.empty()) {
        throw CutShort(fmt::format("{} ends inside record {}; the run may have been killed.", path, number + 1),
                       salvage_remedy);
    }
}

} // namespace
} // namespace tau

bool is_tau_trace(std::string_view head) {
    return tau::Record::opens(head, false) || tau::Record::opens(head, true);
}

Trace read_tau_trace(const Request& request, Pass& pass) {
    const std::string event_types = find_companion(request.path, ".edf");
    if (event_types.empty()) {
        throw Damage(fmt::format("{} is a trace of TAU, but {}, which names its events, is missing.", request.path,
                                 companions_of(request.path).front()),
                     "Put that file beside it.");
    }
    return read_tau_trace(request, event_types, pass);
}

Trace read_tau_trace(const Request& request, const std::string& event_types, Pass& pass) {
    logs::LogBuilder log(request, pass);
    tau::EventTypes types(event_types, log, pass);
    tau::Converter converter(log, types);
    std::vector<std::string> files{request.path};
    files.insert(files.end(), request.more_files.begin(), request.more_files.end());
    for (const std::string& file : files) {
        try {
            tau::read_records(file, request.salvage, converter, log, pass);
        } catch (const Damage& damage) {
            log.survive(damage);
        }
    }
    return converter.finish();
}

} // namespace froom::sources
