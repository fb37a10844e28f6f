#include "sources/paraver/header.hpp"

#include <re2/re2.h>

namespace froom::sources::paraver {

std::optional<Header> Header::parse(std::string_view line) {
    static const RE2 start(R"(#Paraver *\(([^)]*)\):(\d+)(?:_([num]s))?:\d+(?:\([\d,]*\))?:(\d+))", RE2::Latin1);
    static const RE2 application(R"(:(\d+)\()");
    static const RE2 task(R"((\d+):(\d+),?)");
    static const RE2 closer(R"(\)(?:,\d+)?)");
    re2::StringPiece rest(line.data(), line.size());
    Header header;
    std::string unit;
    std::uint32_t applications = 0;
    if (!RE2::Consume(&rest, start, &header.date, &header.duration, &unit, &applications)) {
        return std::nullopt;
    }
    header.unit = unit == "ns" ? 1 : (unit == "ms" ? 1'000'000 : 1000);
    std::uint64_t threads = 0;
    for (std::uint32_t count = 0; header.applications.size() < applications;) {
        if (!RE2::Consume(&rest, application, &count)) {
            return std::nullopt;
        }
        std::vector<Task>& tasks = header.applications.emplace_back();
        for (Task next; threads <= most_threads && RE2::Consume(&rest, task, &next.threads, &next.node);) {
            next.first_thread = static_cast<std::uint32_t>(threads);
            threads += next.threads;
            tasks.push_back(next);
        }
        if (tasks.size() != count || threads > most_threads || !RE2::Consume(&rest, closer)) {
            return std::nullopt;
        }
    }
    return header;
}

} // namespace froom::sources::paraver
