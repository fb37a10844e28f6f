#include "sources/spark/spark_source.hpp"

#include "model/listing.hpp"
#include "model/text.hpp"
#include "sources/line_reader.hpp"
#include "sources/spark/application.hpp"

#include <re2/re2.h>

#include <filesystem>

namespace froom::sources {
namespace spark {
namespace {

struct Part {
    std::uint32_t number = 0;
    /// It stands for all the parts up to its number.
    bool is_compacted = false;
    std::string path;
    friend auto operator<=>(const Part&, const Part&) = default;
};

/// In order. None if the folder cannot be listed.
std::vector<Part> parts_in(const std::string& folder) {
    static const RE2 pattern(R"(events_(\d{1,9})_.+)");
    // Databricks gives a part its date when it rolls over, and the last part has none.
    static const RE2 databricks(R"(eventlog(-\d{4}-\d\d-\d\d--\d\d-\d\d)?(?:\.gz)?)");
    std::vector<Part> parts;
    std::map<std::string, std::string> dated;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        const std::string name = entry.path().filename();
        if (std::uint32_t number = 0; RE2::FullMatch(name, pattern, &number) && entry.is_regular_file(error)) {
            parts.push_back({number, name.ends_with(".compact"), entry.path()});
        } else if (std::string date; RE2::FullMatch(name, databricks, &date) && entry.is_regular_file(error)) {
            // A part may lie there both packed and unpacked.
            std::string& path = dated[date.empty() ? "last" : date];
            path = path.empty() ? entry.path().string() : std::min(path, entry.path().string());
        }
    }
    if (parts.empty() && dated.size() > 1) {
        for (const auto& [date, path] : dated) {
            parts.push_back({static_cast<std::uint32_t>(parts.size() + 1), false, path});
        }
    }
    std::sort(parts.begin(), parts.end());
    return parts;
}

void mention_other_files(const std::string& folder, logs::LogBuilder& log) {
    static const RE2 own(R"((\.|appstatus_|events_\d+_|eventlog-\d{4}-).*|eventlog(\.gz)?)", RE2::Latin1);
    std::vector<std::string> others;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        if (std::string name = entry.path().filename(); !RE2::FullMatch(name, own)) {
            others.push_back(std::move(name));
        }
    }
    std::sort(others.begin(), others.end());
    if (!others.empty()) {
        log.note(Severity::notice, "passed over beside its parts, and read only if named: " + listing(others));
    }
}

std::vector<std::string> files_of(const std::string& path, logs::LogBuilder& log) {
    if (!std::filesystem::is_directory(path)) {
        return {path};
    }
    mention_other_files(path, log);
    std::vector<std::string> files;
    std::uint32_t last = 0;
    for (const Part& part : parts_in(path)) {
        if (part.is_compacted) {
            files.clear();
            log.note(Severity::notice, "Spark has compacted its first parts, which drops the jobs that had ended");
        } else if (part.number == last && !files.empty()) {
            fail("{} and {} are the same part of a rolling Spark log.\n  Move one of them away.", files.back(),
                 part.path);
        } else if (part.number > last + 1) {
            log.count(Severity::warning, "missing parts of a rolling Spark log", part.number - last - 1);
        }
        files.push_back(part.path);
        last = part.number;
    }
    return files;
}

void read_line(std::string_view line, const LineReader& lines, Application& application, logs::LogBuilder& log) {
    try {
        const Object event(line);
        if (event["Event"].present()) {
            application.add(event);
        } else {
            log.survive_line(lines.path(), lines.number(), "it has no member \"Event\", as each line of Spark's has");
        }
    } catch (const json::Fault& fault) {
        if (fault.cause == json::Fault::Cause::text_ends && !lines.terminated()) {
            throw CutShort(fmt::format("{} ends inside line {}.", lines.path(), lines.number()), salvage_remedy);
        }
        log.survive_line(lines.path(), lines.number(), fault.describe());
    }
}

void read_file(const std::string& path, Pass& pass, Application& application, logs::LogBuilder& log) {
    LineReader lines(path, pass, json::largest_record);
    while (const auto line = lines.next()) {
        if (!trimmed(*line).empty()) {
            read_line(*line, lines, application, log);
        }
    }
}

} // namespace
} // namespace spark

bool is_rolling_spark_log(const std::string& folder) {
    const std::vector<spark::Part> parts = spark::parts_in(folder);
    // Other programs number their files in this way too, so the content decides.
    return std::any_of(parts.begin(), parts.end(), [](const spark::Part& part) {
        return read_head(part.path).find("SparkListener") != std::string::npos;
    });
}

Trace read_spark_log(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    spark::Application application(log);
    const std::vector<std::string> files = spark::files_of(request.path, log);
    for (const std::string& file : files) {
        try {
            spark::read_file(file, pass, application, log);
        } catch (const CutShort& damage) {
            // That is how the log of a running or killed application ends.
            if (&file == &files.back()) {
                log.count(Severity::warning, "last lines that are cut short, skipped");
            } else {
                log.survive(damage);
            }
        } catch (const Damage& damage) {
            log.survive(damage);
        }
    }
    return application.finish();
}

} // namespace froom::sources
