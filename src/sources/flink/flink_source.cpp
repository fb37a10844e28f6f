#include "sources/flink/flink_source.hpp"

#include "sources/flink/job.hpp"
#include "sources/json/json_stream.hpp"

namespace froom::sources {
namespace flink {
namespace {

/// An answer of the REST API, and the path that it answers.
struct Entry {
    std::string path;
    std::string answer;
};

Entry read_entry(json::Cursor& cursor) {
    Entry entry;
    cursor.members([&](std::string_view key) {
        if (key == "path") {
            entry.path = cursor.value().text;
        } else if (key == "json" && (entry.path.empty() || Job::has_use_for(entry.path))) {
            entry.answer = cursor.value().text;
        } else {
            cursor.skip();
        }
    });
    return entry;
}

void read_entries(const Request& request, Pass& pass, Job& job, logs::LogBuilder& log) {
    json::Stream stream(request.path, pass);
    std::uint64_t number = 0;
    const auto add = [&](const Entry& entry) {
        ++number;
        try {
            job.add(entry.path, entry.answer);
        } catch (const json::Fault& fault) {
            if (!request.salvage) {
                throw Damage(fmt::format("{}, entry {}: {}.", request.path, number, fault.describe()),
                             "--salvage skips such entries.");
            }
            log.count(Severity::loss, "entries that cannot be read, skipped");
        }
    };
    stream.members([&](const std::string& key) {
        key == "archive" ? stream.records(read_entry, add) : static_cast<void>(stream.text());
    });
    stream.expect_end();
    if (!job.is_described()) {
        throw Damage(fmt::format("{} looks like an archive of Flink, but has no entry for a job.", request.path),
                     "--salvage keeps the attempts that it has.");
    }
}

} // namespace
} // namespace flink

Trace read_flink_archive(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    flink::Job job(log);
    try {
        flink::read_entries(request, pass, job, log);
    } catch (const Damage& damage) {
        log.survive(damage);
    }
    return job.finish();
}

} // namespace froom::sources
