#include "froom/pipeline_file.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "pipeline/engine/ranks.hpp"
#include "pipeline/job_file/table_reader.hpp"

#include <re2/re2.h>

namespace froom {
namespace pipeline::file {
namespace {

constexpr std::uint64_t largest_file = 16U << 20U;
constexpr int most_key_parts = 32;

/// toml++ limits the nesting of values, but recurses once for each part of a dotted key.
void check_key_depth(const Document& document, std::string_view text) {
    static const RE2 deep_key(
        fmt::format(R"re(((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){{{}}}))re", most_key_parts),
        RE2::Latin1);
    if (re2::StringPiece found; RE2::PartialMatch({text.data(), text.size()}, deep_key, &found)) {
        document.refuse(1 + static_cast<std::size_t>(std::count(text.data(), found.data(), '\n')),
                        fmt::format("a key has more than {} parts.", most_key_parts));
    }
}

std::string_view line_at(std::string_view text, std::size_t number) {
    for (; number > 1 && !text.empty(); --number) {
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    return text.substr(0, text.find('\n'));
}

std::string_view syntax_advice(std::string_view cause, std::string_view line) {
    const auto says = [&](std::string_view words) { return cause.find(words) != std::string_view::npos; };
    if (says("utf-8")) {
        return "Save the file as UTF-8.";
    }
    if (const auto at = line.find('\r'); at != std::string_view::npos && at + 1 < line.size()) {
        return "Lines must end in LF or CRLF, and not in CR alone.";
    }
    if (line.find("\u00A0") != std::string_view::npos) {
        return "The line holds a no-break space, as text copied from a web page may; type a plain one.";
    }
    if (says("escape sequence")) {
        return R"(Put text with backslashes in single quotes: '\d+'.)";
    }
    if (says("redefine")) {
        return "A key comes once in a table, and a table that repeats has double brackets: [[input]].";
    }
    if (line.find('=') != std::string_view::npos) {
        return R"(Text, durations and percentages go in straight quotes, as in from = "1.5s"; true and false do not.)";
    }
    return "A pipeline file is TOML: each line is KEY = VALUE, a [[table]] or a # comment.";
}

toml::table parse_toml(const Document& document, std::string_view text) {
    if (text.find('\0') != std::string_view::npos) {
        document.refuse(1, "this is not UTF-8 text. A pipeline file is TOML, saved as UTF-8.");
    }
    check_key_depth(document, text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        const std::size_t line = error.source().begin.line;
        document.refuse(line, fmt::format("{}.\n  {}", error.description(),
                                          syntax_advice(error.description(), line_at(text, line))));
    }
}

Job parse_job(const Document& document, std::string_view text) {
    const toml::table top = parse_toml(document, text);
    TableReader reader(document, top, "", nullptr);
    reader.check_version();
    Job job;
    visit_job(reader, job);
    reader.finish();
    return job;
}

/// A pipe lies in no folder of the user's, so its paths start at the working folder.
std::string folder_of_pipeline(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && path != "/dev/stdin" ? path.parent_path() : "";
}

} // namespace
} // namespace pipeline::file

Job read_pipeline(const Ranks& ranks, const std::string& path) {
    using namespace pipeline::file;
    parallel::World& world = world_of(ranks);
    Job job;
    world.together([&] {
        const std::string text = world.broadcast(world.is_root() ? io::read_file(path, largest_file) : "");
        job = parse_job({path, world.broadcast(world.is_root() ? folder_of_pipeline(path) : "")}, text);
    });
    job.read_from.push_back(path);
    return job;
}

} // namespace froom
