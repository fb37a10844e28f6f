#include "froom/pipeline_file.hpp"
#include "support/program.hpp"

#include <filesystem>

namespace froom::test::pipeline_format {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

/// Every key, as `pipeline_text` prints it.
constexpr const char* every_key = R"(version = 1
match = "exact"
world = "joined"
align = "region:MPI_Init"
timezone = "Europe/Berlin"
reader = "libotf2"
link_events = true
salvage = true
strict = true
force = true
sync = false
dry_run = true
quiet = true
summary = "/s.json"

[origins]
"a.b" = "2026-05-18 10:07:03"

[shifts]
"c" = "-1ms"

[sources]
time_unit = "ms"
date_order = "dmy"
year = "2026"
decimal = "comma"
encoding = "latin1"
time_column = "when"
columns = ["when,watts"]
interleave = ["2"]

[[input]]
path = "/a"
label = "first"
origin = "1779098823.5"
shift = "2s"

[[input.step]]
op = "cut"
from = "1s"
to = "80%"

[[input]]
path = "/b"

[[metrics]]
path = "/m.csv"
host = "n01"

[[step]]
op = "connect"
send_region = "put"
receive_region = "get"
key = "id"

[[step]]
op = "select"
keep_locations = ["first/*", "b/*"]
drop_locations = ["*/Worker"]
keep_ranks = "0-3"

[[step]]
op = "filter"
drop_regions = ["std::*"]
file = "/f.filter"
min_duration = "10us"
drop_records = ["metrics"]

[[output]]
path = "/o"

[[output.step]]
op = "rename"
kind = "regions"
pattern = "\\d+"
replacement = ""

[[output.step]]
op = "anonymize"
map_file = "/map.csv"

[[output]]
path = "/o.h5"
tables = ["profile"]

[[output]]
path = "/page"
kind = "report"
)";

struct PipelineFile : testing::Test {
    [[nodiscard]] Job read(const std::string& text) const {
        put_file(path, text);
        return read_pipeline(Ranks(), path);
    }
    /// `text` follows the line with the version.
    void expect_refusal(const std::string& text, int line, const std::string& message) const {
        EXPECT_THAT([&] { return read("version = 1\n" + text); },
                    ThrowsMessage<UsageError>(
                        testing::AllOf(StartsWith(path + ":" + std::to_string(line) + ": "), HasSubstr(message))))
            << text.substr(0, 200);
    }

    Scratch scratch;
    std::string path = scratch / "job.toml";
};

TEST_F(PipelineFile, PutsEachKeyInItsMember) {
    const Job job = read(every_key);
    EXPECT_EQ(std::tie(job.match, job.world, job.reader), std::tuple(Matching::exact, Worlds::joined, Reader::libotf2));
    EXPECT_EQ(std::tie(job.align, job.timezone, job.summary),
              std::tuple("region:MPI_Init", "Europe/Berlin", "/s.json"));
    EXPECT_EQ(job.origins.at("a.b") + job.shifts.at("c"), "2026-05-18 10:07:03-1ms");
    const SourceOptions& sources = job.sources;
    EXPECT_THAT((std::array{sources.time_unit, sources.date_order, sources.year, sources.decimal, sources.encoding,
                            sources.time_column, sources.columns.at(0), sources.interleave.at(0)}),
                ElementsAre("ms", "dmy", "2026", "comma", "latin1", "when", "when,watts", "2"));
    const Input& input = job.inputs.at(0);
    EXPECT_EQ(std::tie(input.path, input.label, input.origin, input.shift),
              std::tuple("/a", "first", "1779098823.5", "2s"));
    EXPECT_EQ(std::get<Cut>(input.steps.at(0)).to, "80%");
    EXPECT_EQ(job.metrics.at(0).host, "n01");
    EXPECT_EQ(std::get<Connect>(job.steps.at(0)).receive_region, "get");
    EXPECT_THAT(std::get<Select>(job.steps.at(1)).keep_locations, ElementsAre("first/*", "b/*"));
    EXPECT_THAT(std::get<Filter>(job.steps.at(2)).drop_records, ElementsAre("metrics"));
    EXPECT_EQ(std::get<Rename>(job.outputs.at(0).steps.at(0)).pattern, "\\d+");
    EXPECT_EQ(std::get<Anonymize>(job.outputs.at(0).steps.at(1)).map_file, "/map.csv");
    using enum Output::Kind;
    EXPECT_EQ(std::tie(job.outputs.at(0).kind, job.outputs.at(1).kind, job.outputs.at(2).kind),
              std::tuple(archive, data, report));
}

TEST_F(PipelineFile, PrintsWhatItReads) {
    EXPECT_EQ(pipeline_text(read(every_key)), every_key);
}

TEST_F(PipelineFile, KeepsAnyTextAsText) {
    for (const std::string label :
         {"a\"\n[[input]]\npath='x", "tab\t\\ \x01\x7f'''", "größe 温度 🙂", "#", "\r"}) {
        const Job job = read(pipeline_text({.inputs = {{.path = "/a", .label = label}}, .shifts = {{label, "1s"}}}));
        ASSERT_EQ(job.inputs.size(), 1U);
        EXPECT_EQ(job.inputs[0].label, label);
        EXPECT_EQ(job.shifts.begin()->first, label);
    }
}

TEST_F(PipelineFile, RefusesToPrintWhatItCannotHold) {
    EXPECT_THROW(pipeline_text({.inputs = {{.path = "/gr\xF6\xDF"}}}), UsageError);
    EXPECT_THROW(pipeline_text({.steps = {Transform()}}), UsageError);
}

TEST_F(PipelineFile, StartsPathsAtTheFileAndPrintsThemWhole) {
    const Job job = read("version = 1\nsummary = 's.json'\ninput = 'a'\nmetrics = 'm.csv'\noutput = '../o'\n"
                         "step = [{op = 'filter', file = 'f'}, {op = 'anonymize', map_file = 'map'}]");
    EXPECT_THAT((std::array{job.summary, job.inputs.at(0).path, job.metrics.at(0).path, job.outputs.at(0).path,
                            std::get<Filter>(job.steps.at(0)).file, std::get<Anonymize>(job.steps.at(1)).map_file}),
                ElementsAre(scratch / "s.json", scratch / "a", scratch / "m.csv", scratch / "../o", scratch / "f",
                            scratch / "map"));
    EXPECT_EQ(read(pipeline_text({.inputs = {{.path = "a"}}})).inputs.at(0).path, std::filesystem::absolute("a"));
}

TEST_F(PipelineFile, TakesWhatPeopleType) {
    const Job job = read("\xEF\xBB\xBFVersion = '1'\r\nMatch = 'Exact'\r\nalign = 'Region:Go'\r\ndry-run = true\r\n"
                         "[Input]\r\npath = 'a'\r\norigin = 2026-05-18 10:07:03.123456789+02:00\r\n"
                         "[[step]]\r\nop = 'Select'\r\nkeep-ranks = 0\r\nkeep_locations = 'a/*'\r\n");
    EXPECT_EQ(std::tie(job.match, job.align, job.dry_run), std::tuple(Matching::exact, "region:Go", true));
    EXPECT_EQ(job.inputs.at(0).origin, "2026-05-18T10:07:03.123456789+02:00");
    EXPECT_EQ(std::get<Select>(job.steps.at(0)).keep_ranks, "0");
    EXPECT_THAT(std::get<Select>(job.steps.at(0)).keep_locations, ElementsAre("a/*"));
}

TEST_F(PipelineFile, DemandsAVersionThatItKnows) {
    EXPECT_THAT([&] { return read(""); }, ThrowsMessage<UsageError>(HasSubstr("make its first line: version = 1")));
    EXPECT_THAT([&] { return read("version = 2\nnew_key = 1"); },
                ThrowsMessage<UsageError>(HasSubstr("has version 2")));
}

TEST_F(PipelineFile, SuggestsAKey) {
    expect_refusal("input = 'a'\nalgin = 'raw'", 3, "'algin' is no key of the file; did you mean 'align'?");
    expect_refusal("\n[[inputs]]\npath = 'a'", 3, "did you mean 'input'?");
    expect_refusal("[[input]]\nlabel = 'x'\npaht = 'a'", 4, "did you mean 'path'?");
    expect_refusal("[[input]]\nlabel = 'x'", 2, "[input] needs the key 'path'");
    expect_refusal("[[input]]\npath = 'a'\nalign = 'raw'", 4, "move it to the top of the file");
    expect_refusal("input = 'a'\n[[step]]\nop = 'cut'\nbegin = '1s'", 5,
                   "'begin' is no key of [step]; use op, from, to or iterations.");
    expect_refusal("input = 'a'\n[[step]]\nfrom = '1s'", 3, "needs the key 'op'; use cut, select,");
    expect_refusal("dry_run = true\ndry-run = false", 3, "the same key");
}

TEST_F(PipelineFile, GivesTheLineOfAWrongValue) {
    const std::string step = "input = 'a'\n[[step]]\n";
    expect_refusal("match = 'exakt'", 2, "did you mean 'exact'?");
    expect_refusal("align = 'region'", 2, "did you mean 'region:NAME'?");
    expect_refusal("timezone = 'Mars/Olympus'", 2, "Europe/Berlin");
    expect_refusal("force = 'yes'", 2, "true or false");
    expect_refusal("[shifts]\na = '1s'\nb = '1 day'", 4, "not a duration");
    expect_refusal("[sources]\ndecimal = 'dot'", 3, "use point or comma.");
    expect_refusal("[[input]]\npath = 'a'\norigin = 'today'", 4, "not a date");
    expect_refusal("[[input]]\npath = 'a'\norigin = 1779098823.123456789", 4, "text in quotes");
    expect_refusal("input = '~/run'", 2, "write the home folder out");
    expect_refusal("input = \"a\\u0000b\"", 2, "NUL");
    expect_refusal(step + "op = 'anonymise'", 4, "did you mean 'anonymize'?");
    expect_refusal(step + "op = 'cut'\nfrom = '1s'\nto = 'end'", 6, "'end'");
    expect_refusal(step + "op = 'filter'\ndrop_records = [\n'metrics',\n'noise']", 7, "'noise'");
    expect_refusal(step + "op = 'rename'\nkind = 'regions'\npattern = '('\nreplacement = ''", 6, "'('");
    expect_refusal("input = 'a'\n[[output]]\npath = 'o.h5'\ntables = ['nonsense']", 5, "nonsense");
    expect_refusal("input = 'a'\n[[output]]\npath = 'o'\ntables = ['profile']", 5, "kind \"data\"");
}

TEST_F(PipelineFile, ExplainsMistakesOfSyntax) {
    expect_refusal("[[step]]\nfrom = 1.5s", 3, "go in straight quotes");
    expect_refusal("[[step]]\npattern = \"\\d\"", 3, "single quotes");
    expect_refusal("[input]\npath = 'a'\n[input]", 4, "double brackets");
    expect_refusal("force = true\rquiet = true\r", 2, "not in CR alone");
    expect_refusal("force\u00A0= true", 2, "no-break space");
    expect_refusal("\ninput = 'gr\xF6\xDF'", 3, "Save the file as UTF-8");
}

TEST_F(PipelineFile, RefusesWhatIsTooLargeOrTooDeep) {
    std::string key = "a";
    for (int part = 0; part < 100'000; ++part) {
        key += ".a";
    }
    expect_refusal(key + " = 1", 2, "more than 32 parts");
    expect_refusal("a = " + std::string(100'000, '['), 2, "nested");
    std::filesystem::resize_file(path, 17U << 20U);
    EXPECT_THAT([&] { read_pipeline(Ranks(), path); }, ThrowsMessage<Error>(HasSubstr(path)));
}

} // namespace
} // namespace froom::test::pipeline_format
