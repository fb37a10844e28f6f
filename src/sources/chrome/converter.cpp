#include "sources/chrome/converter.hpp"

#include "model/time_text.hpp"
#include "sources/chrome/regions.hpp"
#include "sources/json/json_attributes.hpp"

#include <fmt/format.h>

namespace froom::sources::chrome {
namespace {

using EdgeKind = logs::Edge::Kind;

/// The power of ten that turns the file's microseconds into nanoseconds.
constexpr int microseconds = 3;

bool is_finer_than_nanoseconds(std::string_view time) {
    const std::size_t point = time.rfind('.');
    return point != std::string_view::npos && time.size() - point - 1 > microseconds;
}

/// Nothing if the duration is missing, negative or absurd.
std::optional<Nanoseconds> end_of(const Record& record, Nanoseconds start) {
    const std::string_view time = record.has.time.text;
    const std::string_view duration = record.has.duration.text;
    const auto length = logs::parse_time(duration, microseconds);
    if (!length || *length < 0 || !logs::is_usable_time(start + *length)) {
        return std::nullopt;
    }
    // Two slices that end together would not, if start and length were rounded one by one.
    if (is_finer_than_nanoseconds(time) || is_finer_than_nanoseconds(duration)) {
        const auto fine_start = logs::parse_time(time, microseconds + 3);
        const auto fine_length = logs::parse_time(duration, microseconds + 3);
        if (fine_start && fine_length) {
            return std::max(start, static_cast<Nanoseconds>(rescale(Wide{*fine_start} + *fine_length + 500, 1000, 1)));
        }
    }
    return start + *length;
}

/// Appends an id so that 26, "26" and "0x1A" are one.
void append_id(fmt::memory_buffer& key, std::string_view id) {
    if (const auto number = id.starts_with("0x") ? whole_number<std::uint64_t>(id.substr(2), 16) : std::nullopt) {
        key.append(std::to_string(*number));
    } else {
        key.append(id);
    }
}

/// What the parts of one flow or async slice share. `use` keeps the two apart.
Digest key_of(const Record& record, char use) {
    fmt::memory_buffer key;
    key.push_back(use);
    append_id(key, record.has.id.text);
    bool is_local = false;
    json::for_each_member(record.has.scoped_id, [&](std::string_view reach, const json::Token& value) {
        append_id(key, value.text);
        is_local = reach == "local";
    });
    key.push_back(is_local ? 'l' : 'g');
    for (const std::string_view part :
         {record.has.category.text, record.has.scope.text, is_local ? record.has.pid.text : ""}) {
        key.push_back('\n');
        key.append(part);
    }
    return digest_of_bytes({key.data(), key.size()});
}

/// By the categories of PyTorch, old and new, and by what rocprof says of a kernel.
bool is_kernel(const Record& record) {
    const std::string_view category = record.has.category.text;
    return category == "kernel" || category == "gpu_memcpy" || category == "gpu_memset" || category == "Kernel" ||
           category == "Memcpy" || category == "Memset" ||
           (category.empty() && record.argument("KernelName").present());
}

std::uint64_t bytes_of(const Record& record) {
    for (const std::string_view name : {"bytes", "message-size", "size"}) {
        if (const auto bytes = record.argument(name).integer(); bytes && *bytes >= 0) {
            return static_cast<std::uint64_t>(*bytes);
        }
    }
    return 0;
}

std::string counter_name(const Record& record, std::string_view series) {
    std::string name(record.has.name.text);
    const bool needs_series =
        series != name && (record.arguments.size() > 1 || (series != "value" && series != "counts"));
    if (record.has.id.present()) {
        name += fmt::format("[{}]", record.has.id.text);
    }
    if (needs_series && !series.empty()) {
        (name += name.empty() ? "" : " ") += series;
    }
    return name;
}

/// An instant has no region to hold it.
void keep_category(const Record& record, logs::LogBuilder& log) {
    if (!record.has.category.text.empty() && !record.argument("cat").present()) {
        log.attribute("cat", record.has.category.text);
    }
}

} // namespace

void Converter::add(const Record& record) {
    if (record.is_empty) {
        return;
    }
    if (record.phase() == 'M') {
        add_metadata(record);
    } else if (!record.has.phase.present()) {
        skip("records without a phase (\"ph\")");
    } else if (const auto time = logs::parse_time(record.has.time.text, microseconds)) {
        add_timed(record, *time);
        log_.count(Severity::warning, logs::surplus_attributes, record.surplus_arguments);
    } else {
        skip("events whose time (\"ts\") is missing or out of range");
    }
}

void Converter::add_timed(const Record& record, Nanoseconds time) {
    switch (const char phase = record.phase()) {
    case 'X':
        return add_complete(record, time);
    case 'B':
    case 'E':
        return add_begin_or_end(record, time);
    case 'i':
    case 'I':
    case 'R':
        return add_instant(record, time, "instant");
    case 'P':
        return add_instant(record, time, "sample");
    case 'N':
        return add_instant(record, time, "object created");
    case 'O':
        return add_instant(record, time, "object snapshot");
    case 'D':
        return add_instant(record, time, "object destroyed");
    case 'C':
        return add_counter(record, time);
    case 'b':
    case 'S':
        return add_async(record, time, EdgeKind::begin_apart);
    case 'n':
    case 'T':
    case 'p':
        return add_async(record, time, EdgeKind::mark);
    case 'e':
    case 'F':
        return add_async(record, time, EdgeKind::end);
    case 's':
        return add_flow(record, time, EdgeKind::flow_start);
    case 't':
        return add_flow(record, time, EdgeKind::flow_step);
    case 'f':
        return add_flow(record, time, EdgeKind::flow_end);
    default:
        skip(phase > ' ' && phase <= '~' ? fmt::format("events of the phase \"{}\"", phase)
                                         : "events of an unknown phase");
    }
}

void Converter::add_metadata(const Record& record) {
    // Horovod's.
    if (const auto epoch = logs::parse_time(record.argument("start_time_since_epoch_in_micros").text, microseconds)) {
        epoch_ = epoch;
    }
    if (!threads_.describe(record)) {
        log_.count(Severity::notice, "metadata records that name no process or thread, skipped");
    }
}

void Converter::add_complete(const Record& record, Nanoseconds time) {
    const auto end = end_of(record, time);
    if (!end) {
        log_.count(Severity::warning, "slices whose duration is missing, negative or out of range, kept with none");
    }
    add_arguments(record);
    const logs::TrackId track = threads_.thread_of_slice(record);
    const bool on_device = is_kernel(record);
    if (const auto transfer = pytorch_.observe(record, track, time, on_device)) {
        log_.transfer(track, region_for(record), time, end.value_or(time), on_device, *transfer);
    } else if (on_device) {
        log_.kernel(track, region_for(record), time, end.value_or(time));
    } else {
        log_.slice(track, region_for(record), time, end.value_or(time));
    }
    add_bound_flow(record, time);
}

void Converter::add_begin_or_end(const Record& record, Nanoseconds time) {
    const logs::TrackId track = threads_.thread_of_slice(record);
    logs::Edge edge{.key = logs::LogBuilder::key_of(track), .time = time, .track = track, .kind = EdgeKind::end};
    if (record.phase() == 'B') {
        edge.kind = EdgeKind::begin;
        edge.subject = region_for(record).id;
    } else {
        edge.subject = name_of(record);
    }
    add_arguments(record);
    log_.edge(edge);
    add_bound_flow(record, time);
}

void Converter::add_instant(const Record& record, Nanoseconds time, std::string_view kind) {
    add_arguments(record);
    if (record.has.id.present() && !record.argument("id").present()) {
        log_.attribute("id", record.has.id.text);
    }
    keep_category(record, log_);
    log_.instant(threads_.thread(record), time, kind, record.has.name.text);
    add_bound_flow(record, time);
}

void Converter::add_counter(const Record& record, Nanoseconds time) {
    // TAU's counters are single observations of one thread. All others belong to the process, and hold until the next.
    const bool is_observation = record.has.category.text == "AtomicEvent";
    const logs::TrackId track = is_observation ? threads_.thread(record) : threads_.counters(record);
    if (record.arguments.empty()) {
        skip("counter events without a value");
    }
    for (const auto& [series, token] : record.arguments) {
        const auto value = token.real();
        if (!value) {
            skip("counter values that are not numbers");
            continue;
        }
        if (const auto integer = token.integer(); integer && static_cast<Wide>(*value) != *integer) {
            log_.count(Severity::warning, "counter values with more digits than a double holds, rounded");
        }
        log_.value(Value::of(*value));
        log_.sample(track, time,
                    log_.catalog.gauge(counter_name(record, series),
                                       is_observation ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ABSOLUTE_NEXT));
    }
}

void Converter::add_async(const Record& record, Nanoseconds time, EdgeKind kind) {
    logs::Edge edge{.key = key_of(record, 'a'), .time = time, .kind = kind};
    edge.track = threads_.async_slices(record);
    if (kind == EdgeKind::begin_apart) {
        edge.subject = region_for(record).id;
    } else if (kind == EdgeKind::end) {
        edge.subject = name_of(record);
    } else {
        edge.subject = log_.catalog.parameter("instant").id;
        edge.detail = log_.catalog.text(record.has.name.text).id;
        keep_category(record, log_);
    }
    add_arguments(record);
    log_.edge(edge);
}

void Converter::add_flow(const Record& record, Nanoseconds time, EdgeKind kind) {
    if (!record.has.id.present() && !record.has.scoped_id.present()) {
        skip("flow events without an id");
        return;
    }
    if (!record.has.name.text.empty()) {
        log_.attribute("flow", record.has.name.text);
    }
    add_arguments(record);
    log_.edge({key_of(record, 'f'), time, {}, bytes_of(record), threads_.thread(record), name_of(record), kind});
}

void Converter::add_bound_flow(const Record& record, Nanoseconds time) {
    const bool in = record.has.flow_in.text == "true";
    const bool out = record.has.flow_out.text == "true";
    if (record.has.bind_id.present() && (in || out)) {
        const EdgeKind arrival = out ? EdgeKind::flow_step : EdgeKind::flow_end;
        fmt::memory_buffer key;
        key.push_back('b');
        append_id(key, record.has.bind_id.text);
        log_.edge({.key = digest_of_bytes({key.data(), key.size()}),
                   .time = time,
                   .track = threads_.thread(record),
                   .kind = in ? arrival : EdgeKind::flow_start});
    }
}

Ref<Region> Converter::region_for(const Record& record) {
    const std::string_view name = record.has.name.text;
    if (record.has_escapes && name.find(".py") != std::string_view::npos &&
        name.find_first_of("\b\f\n\r\t") < name.find(".py")) {
        log_.count(Severity::warning,
                   "slices with a control character in a path, whose writer may have meant a backslash");
    }
    return region_of(log_.catalog, name, record.has.category.text);
}

std::uint32_t Converter::name_of(const Record& record) {
    return record.has.name.text.empty() ? undefined32 : log_.catalog.text(record.has.name.text).id;
}

void Converter::add_arguments(const Record& record) {
    // A writer that puts its times in quotes, as rocprof does, means numbers by its other quoted integers too.
    const bool quotes_numbers = record.has.time.kind == json::Token::Kind::string;
    for (const auto& [name, token] : record.arguments) {
        const bool is_padded = token.text.size() > 1 && token.text[0] == '0';
        if (const auto integer = quotes_numbers && !is_padded ? token.integer() : std::nullopt) {
            log_.attribute(name, Value::of(*integer));
        } else {
            json::add_attribute(log_, name, token);
        }
    }
}

void Converter::skip(std::string_view things) {
    skipped_ = true;
    log_.count(Severity::warning, fmt::format("{}, skipped", things));
}

void Converter::add_member(std::string_view name, const json::Token& value) {
    constexpr std::size_t largest_property = std::size_t{1} << 16U;
    const auto find_epoch = [&](std::string_view key, const json::Token& token) {
        // PyTorch's and VizTracer's, clang's, and Bazel's.
        for (const auto& [known, exponent] :
             {std::pair{"baseTimeNanoseconds", 0}, {"beginningOfTime", microseconds}, {"profile_start_ts", 6}}) {
            if (const auto epoch = key == known ? logs::parse_time(token.text, exponent) : std::nullopt) {
                epoch_ = *epoch != 0 ? epoch : epoch_;
            }
        }
    };
    find_epoch(name, value);
    if (name == "distributedInfo") {
        pytorch_.describe(value);
    }
    if (name == "viztracer_metadata" || name == "otherData") {
        json::for_each_member(value, find_epoch);
    }
    if ((name == "host_name" || name == "hostname") && value.kind == json::Token::Kind::string && !value.text.empty()) {
        host_ = log_.catalog.host(value.text);
    }
    const bool holds_events = name == "samples" || name == "systemTraceEvents";
    if (holds_events ? value.text.size() > 2 : name == "file_info" || value.text.size() > largest_property) {
        log_.note(
            holds_events ? Severity::warning : Severity::notice,
            fmt::format("its member \"{}\" is skipped", log_.catalog.definitions.strings[log_.catalog.text(name)]));
    } else {
        properties_[log_.catalog.text(name)] = json::value_of(value, log_.catalog);
    }
}

Trace Converter::finish() {
    threads_.finish(host_);
    pytorch_.finish(std::any_of(properties_.begin(), properties_.end(), [&](const auto& property) {
        return log_.catalog.definitions.strings[property.first] == "schemaVersion";
    }));
    Trace trace = log_.finish({"Chrome trace JSON"}, epoch_);
    for (const auto& [name, value] : properties_) {
        trace.definitions.location_group_properties.add({Ref<LocationGroup>(0), name, value});
    }
    return trace;
}

} // namespace froom::sources::chrome
