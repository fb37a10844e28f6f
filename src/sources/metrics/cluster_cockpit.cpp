// A job of ClusterCockpit's archive is a folder with meta.json and data.json. The data goes by metric, then by scope,
// such as node or core, and there has a unit, a timestep and the series. A group such as "filesystems" is a list of
// named objects that each hold metrics. Of meta.json, which has the user and the job script, only the start is read.

#include "model/time_text.hpp"
#include "sources/json/json_stream.hpp"
#include "sources/metrics/cells.hpp"
#include "sources/metrics/readers.hpp"

#include <re2/re2.h>

#include <cmath>
#include <filesystem>

namespace froom::sources::metrics {
namespace {

/// Empty if the folder has no such file, plain or compressed.
std::string cockpit_file(const std::filesystem::path& folder, const std::string& name) {
    for (const char* suffix : {".json", ".json.gz", ".json.zst"}) {
        if (std::error_code unknown; is_regular_file(folder / (name + suffix), unknown)) {
            return folder / (name + suffix);
        }
    }
    return "";
}

std::optional<Nanoseconds> cockpit_start(const std::string& path, Pass& pass) {
    json::Stream stream(path, pass);
    std::string start;
    stream.members([&](const std::string& key) {
        std::string text = stream.text();
        start = key == "startTime" ? std::move(text) : start;
    });
    try {
        return parse_date(start, "UTC");
    } catch (const UsageError&) {
        return std::nullopt;
    }
}

/// The members of an object come in any order, so the values of a metric get their times once it is whole.
class CockpitReader {
public:
    CockpitReader(const Request& request, const std::string& path, const std::string& host, Nanoseconds start,
                  Pass& pass)
        : request_(request), host_(host), start_(start), pass_(pass), stream_(path, pass), recorder_(request) {}

    Recording read() && {
        salvaging(request_, pass_.findings, [&] {
            stream_.members([&](const std::string& key) {
                if (stream_.peek() == '[') {
                    stream_.elements([&] { read_group_member(); });
                } else {
                    read_metric(key);
                    record_scopes();
                }
            });
            stream_.expect_end();
        });
        record_scopes();
        Findings& findings = pass_.findings;
        findings.count(Severity::notice, request_.label, "values that are null, left as gaps", gaps_);
        findings.count(Severity::warning, request_.label, "values without a timestep, skipped", timeless_);
        findings.count(Severity::warning, request_.label, "entries that are no series of numbers, skipped", skipped_);
        return std::move(recorder_).finish("ClusterCockpit", pass_);
    }

private:
    struct Line {
        std::string host;
        std::string id;
        std::size_t column = 0;
        std::uint64_t gaps = 0;
    };
    struct Scope {
        std::string name;
        Quantity quantity;
        Nanoseconds step = 0;
        std::vector<Line> lines;
    };

    /// Skips the next value unless it opens so.
    bool opens(char bracket) {
        if (stream_.peek() == bracket) {
            return true;
        }
        skipped_ += stream_.text() == "null" ? 0U : 1U;
        return false;
    }

    void read_group_member() {
        if (opens('{')) {
            stream_.members([&](const std::string& key) {
                if (key == "name" || key == "type") {
                    const std::string text = printable(stream_.text());
                    group_member_ = key == "name" ? text : group_member_;
                } else {
                    read_metric(key);
                }
            });
        }
        record_scopes();
    }

    void read_metric(const std::string& name) {
        if (opens('{')) {
            stream_.members([&](const std::string& scope) {
                if (opens('{')) {
                    scopes_.push_back({printable(scope), {printable(name)}});
                    stream_.members([&](const std::string& key) { read_part(key, scopes_.back()); });
                }
            });
        }
    }

    void read_part(const std::string& key, Scope& scope) {
        std::string& unit = scope.quantity.unit;
        if (key == "series") {
            if (opens('[')) {
                stream_.elements([&] { read_line(scope); });
            }
        } else if (key == "unit" && stream_.peek() == '{') {
            stream_.members([&](const std::string& part) {
                const std::string text = printable(stream_.text());
                if ((part == "prefix" || part == "base") && text != "null") {
                    unit.insert(part == "prefix" ? 0 : unit.size(), text);
                }
            });
        } else if (const std::string text = stream_.text(); key == "unit") {
            unit = printable(text);
        } else if (key == "timestep") {
            scope.step = parse_decimal(text, 9).value_or(0);
        }
    }

    void read_line(Scope& scope) {
        if (!opens('{')) {
            return;
        }
        Line& line = scope.lines.emplace_back(Line{host_, "", recorder_.begin_column()});
        stream_.members([&](const std::string& key) {
            if (key != "data") {
                const std::string text = printable(stream_.text());
                line.host = key == "hostname" ? text : line.host;
                line.id = key == "id" && text != "null" ? text : line.id;
            } else if (opens('[')) {
                stream_.records([](json::Cursor& cursor) { return cursor.real().value_or(NAN); },
                                [&](double value) {
                                    recorder_.add_to_column(value);
                                    line.gaps += std::isnan(value) ? 1U : 0U;
                                });
            }
        });
    }

    void record_line(const Scope& scope, const Line& line) {
        const std::uint64_t count = recorder_.column_size(line.column);
        const Wide last = start_ + Wide{scope.step} * count;
        if (scope.step <= 0 || last > std::numeric_limits<Nanoseconds>::max()) {
            timeless_ += count;
            return;
        }
        std::string part = group_member_;
        if (scope.name != "node") {
            part += (part.empty() ? "" : ", ") + scope.name + (line.id.empty() ? "" : " ") + line.id;
        }
        recorder_.place_column(line.column, recorder_.new_channel({line.host, part}, scope.quantity),
                               static_cast<Ticks>(start_), static_cast<Ticks>(scope.step));
        gaps_ += line.gaps;
    }

    void record_scopes() {
        for (const Scope& scope : std::exchange(scopes_, {})) {
            for (const Line& line : scope.lines) {
                record_line(scope, line);
                pass_.advance(0);
            }
        }
        group_member_.clear();
    }

    const Request& request_;
    const std::string& host_;
    Nanoseconds start_;
    Pass& pass_;
    json::Stream stream_;
    Recorder recorder_;
    std::string group_member_;
    std::vector<Scope> scopes_;
    std::uint64_t gaps_ = 0;
    std::uint64_t timeless_ = 0;
    std::uint64_t skipped_ = 0;
};

} // namespace

bool is_cluster_cockpit_data(std::string_view head) {
    static const RE2 scope(R"re(^\s*\{\s*"[^"]*"\s*:\s*(\[\s*\{[^{]*)?\{\s*"\w+"\s*:\s*\{\s*)re"
                           R"re("(unit|scope|timestep|series|statisticsSeries)"\s*:)re",
                           RE2::Latin1);
    static const RE2 series(R"re("(series|statisticsSeries)"\s*:)re", RE2::Latin1);
    const std::string text(without_byte_order_mark(head));
    return RE2::PartialMatch(text, scope) && RE2::PartialMatch(text, series);
}

bool is_cluster_cockpit_job(const std::string& folder) {
    const std::string data = cockpit_file(folder, "meta").empty() ? "" : cockpit_file(folder, "data");
    return !data.empty() && is_cluster_cockpit_data(read_head(data));
}

Recording read_cluster_cockpit(const Request& request, const std::string& host, Pass& pass) {
    const std::string in_folder = cockpit_file(request.path, "data");
    const std::string data = in_folder.empty() ? request.path : in_folder;
    std::optional<Nanoseconds> start;
    if (const std::string meta = cockpit_file(std::filesystem::path(data).parent_path(), "meta"); !meta.empty()) {
        salvaging(request, pass.findings, [&] { start = cockpit_start(meta, pass); });
    }
    Recording recording = CockpitReader(request, data, host, start.value_or(0), pass).read();
    if (!start) {
        recording.catalogue.timing = Timing::elapsed;
        pass.findings.note(Severity::warning, request.label,
                           "there is no meta.json with a startTime beside the data, so times count from the job's "
                           "start; --origin LABEL=DATE gives it");
    }
    return recording;
}

} // namespace froom::sources::metrics
