#include "sources/source.hpp"

#include "model/text.hpp"
#include "sources/chrome/chrome_source.hpp"
#include "sources/flink/flink_source.hpp"
#include "sources/json/json_cursor.hpp"
#include "sources/metrics/metric_source.hpp"
#include "sources/nsight/nsight_source.hpp"
#include "sources/paje/header.hpp"
#include "sources/paje/paje_source.hpp"
#include "sources/paraver/header.hpp"
#include "sources/paraver/paraver_source.hpp"
#include "sources/spark/spark_source.hpp"
#include "sources/tau/event_types.hpp"
#include "sources/tau/tau_source.hpp"
#include "sources/text_input.hpp"

#include <re2/re2.h>

#include <filesystem>

namespace froom::sources {
namespace {

using LogReader = Trace (*)(const Request&, Pass&);

/// An object is an event of Spark's if it has the member "Event", and Flink's if it has the array "archive". Any other
/// JSON is left to the Chrome reader, which says what is missing from it.
LogReader json_reader_for(std::string_view head) {
    json::Cursor cursor(head);
    LogReader reader = nullptr;
    try {
        if (cursor.take('[')) {
            return cursor.at_end() || cursor.take('{') || cursor.take(']') ? read_chrome_trace : nullptr;
        }
        if (cursor.take('{') && (cursor.at_end() || cursor.peek() == '"' || cursor.peek() == '}')) {
            reader = read_chrome_trace;
            for (std::string_view key; (key = cursor.key()) != "traceEvents"; cursor.end_element('}')) {
                if (key == "Event") {
                    return read_spark_log;
                }
                if (key == "archive" && cursor.peek() == '[') {
                    return read_flink_archive;
                }
                cursor.value();
            }
        }
    } catch (const json::Fault&) {
        // The object or the head has ended.
    }
    return reader;
}

/// Null if `head` is not the beginning of an event log.
LogReader log_reader_for(std::string_view head) {
    if (head.starts_with(paraver::header_start)) {
        return read_paraver_trace;
    }
    if (is_tau_trace(head)) {
        return read_tau_trace;
    }
    return paje::begins_with_header(head) ? read_paje_trace : json_reader_for(head);
}

/// Refuses what no reader would make sense of. CSV may be in UTF-16, so that is left to its reader.
void refuse_unreadable(const std::string& path, std::string head) {
    constexpr std::string_view known =
        "An input is an OTF2 archive, Chrome trace JSON, a log of Spark or Flink, a trace of Pajé, TAU or Paraver, "
        "an SQLite export of Nsight Systems, CSV, "
        "a profile of Slurm or ADIOS2, or the monitoring data of ClusterCockpit or Prometheus.";
    if (trimmed(head).empty()) {
        fail("{} is empty.\n  {}", path, known);
    }
    if (tau::begins_with_event_types(head)) {
        fail("{} only defines the events of a TAU trace; name the .trc files beside it, or their folder.", path);
    }
    if (path.ends_with(".pcf") || path.ends_with(".row")) {
        fail("{} only has the names for a Paraver trace; name the .prv file beside it.", path);
    }
    if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
        std::erase(head, '\0');
        if (log_reader_for(std::string_view(head).substr(2)) != nullptr) {
            fail("{} is in UTF-16, and this kind of log must be UTF-8.\n  `iconv -f UTF-16 -t UTF-8` converts it.",
                 path);
        }
        return;
    }
    for (const std::string_view start : {R"("traceEvents")", R"("ph":)", R"({"Event":)", "\n%EventDef"}) {
        if (head.find(start) != std::string::npos) {
            fail("{} looks like an event log with other text above it.\n  Remove that text.", path);
        }
    }
    const auto controls = std::count_if(head.begin(), head.end(), [](char c) { return c > 0 && c < '\t'; });
    if (static_cast<std::size_t>(controls) > head.size() / 100) {
        fail("{} is a binary file of a kind that froom-mpi does not read.\n  {}", path, known);
    }
}

} // namespace

bool is_source_folder(const std::string& path) {
    return is_rolling_spark_log(path) || is_metric_folder(path);
}

bool is_log(const std::string& path) {
    // A file that is named gets the benefit of the doubt. One that is met must show what it is, since settings,
    // results and model weights come as JSON, CSV and HDF5 too.
    static const RE2 chrome_event(R"re("(traceEvents|ph)"\s*:)re", RE2::Latin1);
    static const RE2 profile(R"(^[^\x89]|Steps|Tasks)", RE2::Latin1);
    static const RE2 table_name(R"((?i)\.[ct]sv(\.(gz|zstd?))?$)", RE2::Latin1);
    static const RE2 time_cell(R"((?i)time|date|stamp|\d:\d\d:\d\d|\b1\d{9}(\d{3})*\b)", RE2::Latin1);
    std::string head = read_head(path);
    if (is_nsight_file(head)) {
        return is_nsight_log(path, head);
    }
    if (is_certainly_metrics(head)) {
        return RE2::PartialMatch(head, profile);
    }
    if (const LogReader reader = log_reader_for(without_byte_order_mark(head))) {
        return reader != read_chrome_trace || RE2::PartialMatch(head, chrome_event);
    }
    constexpr std::size_t first_rows = 4096;
    std::erase(head, '\0');
    return RE2::PartialMatch(path, table_name) && RE2::PartialMatch(head.substr(0, first_rows), time_cell);
}

Trace read_source(const Request& request, Pass& pass) {
    if (std::error_code error; std::filesystem::is_directory(request.path, error)) {
        if (!is_source_folder(request.path)) {
            fail("{} is a folder, and not a rolling Spark log.\n  Name the files in it.", request.path);
        }
        return is_metric_folder(request.path) ? read_metrics(request, pass) : read_spark_log(request, pass);
    }
    const std::string head = read_head(request.path);
    if (is_nsight_file(head)) {
        return read_nsight_export(request, pass);
    }
    if (is_certainly_metrics(head)) {
        return read_metrics(request, pass);
    }
    if (const LogReader reader = log_reader_for(without_byte_order_mark(head))) {
        return reader(request, pass);
    }
    refuse_unreadable(request.path, head);
    return read_metrics(request, pass);
}

} // namespace froom::sources
