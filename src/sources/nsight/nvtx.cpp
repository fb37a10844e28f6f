#include "sources/chrome/regions.hpp"
#include "sources/json/json_cursor.hpp"
#include "sources/nsight/readers.hpp"

#include <cstring>

namespace froom::sources::nsight {
namespace {

/// The values of `eventType`. Those with "file" were imported from text.
enum NvtxType : std::int64_t {
    category_name = 33,
    mark = 34,
    thread_name = 39,
    pushed_range = 59,
    started_range = 60,
    file_mark = 65,
    file_pushed_range = 70,
    file_started_range = 71,
    domain_name = 75,
    domain_end = 76,
};

class NvtxReader {
public:
    NvtxReader(Capture& capture, NcclSteps& nccl) : capture_(capture), log_(capture.log), nccl_(nccl) {}

    void read() {
        read_names();
        read_schemas();
        capture_.database.scan("NVTX_EVENTS",
                               {"start", "end", "globalTid", "eventType", "text", "textId", "domainId", "binaryData",
                                "jsonText", "jsonTextId", "uint64Value", "int64Value", "doubleValue", "uint32Value",
                                "int32Value", "floatValue"},
                               [&](const Row& row) { add(row); });
    }

private:
    enum Column {
        start,
        end,
        thread,
        type,
        text,
        text_id,
        domain,
        binary,
        json_text,
        json_id,
        first_value,
        count = 16
    };

    struct PayloadField {
        std::string name;
        std::uint64_t offset = 0;
        std::size_t size = 0;
    };

    void read_names() {
        capture_.database.scan(
            "NVTX_EVENTS", {"eventType", "globalTid", "text", "textId", "domainId"},
            [&](const Row& row) {
                const std::int64_t global_tid = row.integer(1).value_or(0);
                std::string name = row.integer(3) ? capture_.text(row.integer(3)) : std::string(row.bytes(2));
                if (row.integer(0) == thread_name) {
                    capture_.name_thread(global_tid, std::move(name));
                } else {
                    categories_[{pid_of(global_tid), row.integer(4).value_or(0)}] =
                        name == "MPI" ? name : "NVTX " + name;
                }
            },
            fmt::format("IN ({}, {})", +thread_name, +domain_name));
    }

    /// Only integers are decoded, by the type codes of nvToolsExtPayload.h.
    void read_schemas() {
        capture_.database.scan(
            "NVTX_PAYLOAD_SCHEMA_ENTRIES", {"domainId", "schemaId", "idx", "type", "name", "offset"},
            [&](const Row& row) {
                const std::int64_t code = row.integer(3).value_or(0);
                const bool is_long = (code >= 7 && code <= 10) || code == 17 || code == 18 || code == 22;
                const bool is_int = code == 5 || code == 6 || code == 15 || code == 16;
                if ((is_long || is_int) && (row.integer(5) || row.integer(2) == 0)) {
                    schemas_[{row.integer(0).value_or(0), row.integer(1).value_or(0)}][row.integer(2).value_or(0)] = {
                        std::string(row.bytes(4)), static_cast<std::uint64_t>(row.integer(5).value_or(0)),
                        is_long ? 8U : 4U};
                }
            });
    }

    void add(const Row& row) {
        const std::int64_t kind = row.integer(type).value_or(0);
        const bool is_mark = kind == mark || kind == file_mark;
        const bool is_pushed = kind == pushed_range || kind == file_pushed_range;
        if (!is_mark && !is_pushed && kind != started_range && kind != file_started_range) {
            if (kind != category_name && kind != thread_name && kind != domain_name && kind != domain_end) {
                log_.count(Severity::notice, "NVTX rows that are neither a range nor a mark, skipped");
            }
            return;
        }
        const auto first = row.integer(start);
        const bool is_open = (is_mark || !row.integer(end)) && first && logs::is_usable_time(*first);
        const auto range = is_open ? Timed{*first, *first, row.integer(thread).value_or(0)} : capture_.timed(row);
        if (!range) {
            return;
        }
        const Pid pid = pid_of(range->global_id);
        const logs::TrackId track = is_mark || is_pushed ? capture_.thread(range->global_id) : capture_.ranges(pid);
        const std::string registered = row.bytes(text).empty() ? capture_.text(row.integer(text_id)) : "";
        const std::string_view name = without_ids(registered.empty() ? row.bytes(text) : registered);
        add_payload(row);
        if (is_mark) {
            return log_.instant(track, range->start, "NVTX mark", name);
        }
        const auto category = categories_.find({pid, row.integer(domain).value_or(0)});
        const Ref<Region> region = chrome::region_of(
            log_.catalog, name, category == categories_.end() ? std::string_view("NVTX") : category->second);
        if (is_open) {
            log_.edge(
                {logs::LogBuilder::key_of(track), range->start, {}, 0, track, region.id, logs::Edge::Kind::begin});
        } else {
            log_.slice(track, region, range->start, range->end);
        }
        if (name.starts_with("nccl") && !payload_.empty()) {
            note_nccl(name, pid, track, range->start);
        }
        log_.ranks.note_step(name, range->start);
    }

    /// PyTorch appends these to a name, which would give each call a region of its own.
    std::string_view without_ids(std::string_view name) {
        for (const std::string_view key :
             {", input_op_ids = ", ", sizes = ", ", op_id = ", ", stashed seq = ", ", seq = "}) {
            const std::size_t at = name.find(key);
            if (at == std::string_view::npos) {
                continue;
            }
            const std::string_view member = key.substr(2, key.size() - 5);
            const std::string_view value = name.substr(at + key.size());
            if (member == "input_op_ids") {
                log_.count(Severity::notice, "lists of input_op_ids in NVTX ranges, skipped");
            } else if (const auto number = whole_number<std::int64_t>(value)) {
                log_.attribute(member, Value::of(*number));
            } else {
                log_.attribute(member, value);
            }
            name = name.substr(0, at);
        }
        return name;
    }

    void add_payload(const Row& row) {
        for (int column = first_value; column < count; ++column) {
            if (const auto number = row.integer(column)) {
                log_.attribute("payload", column == first_value ? Value::of(static_cast<std::uint64_t>(*number))
                                                                : Value::of(*number));
            } else if (const auto real = row.real(column)) {
                log_.attribute("payload", Value::of(*real));
            }
        }
        payload_.clear();
        const std::string_view blob = row.bytes(binary);
        decode(blob);
        if (payload_.empty() && (!blob.empty() || !row.bytes(json_text).empty() || row.integer(json_id))) {
            log_.count(Severity::notice, "NVTX payloads other than numbers, skipped");
        }
    }

    /// A blob begins with four words, of which the first two name its domain and its schema.
    void decode(std::string_view blob) {
        std::array<std::int64_t, 4> header{};
        if (blob.size() < sizeof header) {
            return;
        }
        std::memcpy(header.data(), blob.data(), sizeof header);
        blob.remove_prefix(sizeof header);
        const auto schema = schemas_.find({header[0], header[1]});
        if (schema == schemas_.end()) {
            return;
        }
        for (const auto& [position, field] : schema->second) {
            if (field.offset < blob.size() && field.size <= blob.size() - field.offset) {
                std::uint64_t& number = payload_[field.name];
                std::memcpy(&number, &blob[field.offset], field.size);
                log_.attribute(field.name, field.size == 8
                                               ? Value::of(number)
                                               : Value::of(std::int64_t{static_cast<std::int32_t>(number)}));
            }
        }
    }

    void note_nccl(std::string_view name, Pid pid, logs::TrackId track, Nanoseconds time) {
        const auto field = [&](std::string_view key, std::uint64_t otherwise) {
            const auto found = payload_.find(key);
            return found == payload_.end() ? otherwise : found->second;
        };
        const std::uint64_t comm = field("NCCL communicator ID", 0);
        if (payload_.contains("Rank") && payload_.contains("No. of ranks")) {
            // A communicator that is destroyed in the capture may have been made before it, and its calls came first.
            if (name.starts_with("ncclCommInit") || name.starts_with("ncclCommSplit")) {
                nccl_members_[{pid, comm}] = static_cast<std::uint32_t>(payload_["Rank"]);
            }
            capture_.suggest_rank(pid, payload_["Rank"], payload_["No. of ranks"]);
        } else if (const auto op = logs::collective_named(name); op || name == "ncclSend" || name == "ncclRecv") {
            const auto member = nccl_members_.find({pid, comm});
            const NcclCall call{comm, field("Message size [bytes]", 0),
                                static_cast<std::uint32_t>(field("Root", undefined32)),
                                member == nccl_members_.end() ? undefined32 : member->second, op};
            nccl_.add({.thread = track, .time = time, .call = call});
        }
    }

    Capture& capture_;
    logs::LogBuilder& log_;
    NcclSteps& nccl_;
    /// By the domain.
    std::map<std::pair<Pid, std::int64_t>, std::string> categories_;
    std::map<std::pair<std::int64_t, std::int64_t>, std::map<std::int64_t, PayloadField>> schemas_;
    /// Of the row at hand.
    std::map<std::string_view, std::uint64_t> payload_;
    std::map<std::pair<Pid, std::uint64_t>, std::uint32_t> nccl_members_;
};

} // namespace

void read_nvtx(Capture& capture, NcclSteps& nccl) {
    NvtxReader(capture, nccl).read();
}

} // namespace froom::sources::nsight
