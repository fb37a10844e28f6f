#include "model/json.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/report.hpp"
#include "support/program.hpp"
#include "support/sample.hpp"

#include <random>

namespace froom::test {
namespace {

using sinks::report::script_text;

/// The report of a trace, and the data in it.
struct Page {
    explicit Page(const Trace& trace) {
        parallel::World world;
        Findings findings;
        const Scratch scratch;
        sinks::write_report({world, findings}, trace, "title", scratch / "page.html");
        html = contents(scratch / "page.html");
        constexpr std::string_view opening = R"(type="application/json">)";
        const std::size_t begin = html.find(opening) + opening.size();
        data = Json::parse(html.substr(begin, html.find('<', begin) - begin));
    }

    std::string html;
    Json data;
};

/// Changes region in every column, so that no cell repeats, and sends to random ranks of its input.
class RestlessSource final : public EventSource {
public:
    RestlessSource(std::uint32_t location, std::uint32_t regions) : location_(location), regions_(regions) {}

    void read(EventSink& sink, Pass& /*pass*/) const override {
        std::minstd_rand random(location_ + 1);
        Event event(EventType::MpiSend, 0, {location_, 0, 0, undefined64 / 3});
        sink.put(event);
        for (Ticks column = 0; column < 1024; ++column) {
            event.fields[0] = random() % regions_;
            event.type = EventType::Enter;
            sink.put(event);
            event.type = EventType::Leave;
            event.time += step;
            sink.put(event);
        }
    }
    [[nodiscard]] Extent extent(Pass& /*pass*/) const override { return {2049, {0, 1024 * step}}; }

private:
    static constexpr Ticks step = 123'456'789'123;
    std::uint32_t location_;
    std::uint32_t regions_;
};

TEST(ReportSize, StaysUnderFiveMegabytesWithAThousandRestlessInputsAndHugeNames) {
    constexpr std::uint32_t inputs = 1024;
    constexpr std::uint32_t regions = 40;
    const auto huge = [](std::uint32_t number) { return std::to_string(number) + std::string(3000, 'x'); };
    Sample run;
    run.add_ranks(inputs, huge(0));
    for (std::uint32_t region = 0; region < regions; ++region) {
        run.region(huge(region));
    }
    for (LocationGroup& process : run.definitions.location_groups) {
        process.name = run.text(huge(inputs));
    }
    Trace trace = run.trace();
    trace.labels.clear();
    trace.streams.clear();
    for (std::uint32_t input = 0; input < inputs; ++input) {
        trace.labels.push_back(huge(input));
        trace.definitions.locations.rows[input].input = InputIndex{input};
        trace.streams.push_back(
            {Ref<Location>(input), InputIndex{input}, 0, std::make_shared<RestlessSource>(input, regions)});
    }
    const Page page(trace);
    EXPECT_LT(page.html.size(), 5'000'000U);
    EXPECT_EQ(page.data["timeline"].size(), inputs);
    EXPECT_EQ(page.data["traffic"].size(), inputs);
    EXPECT_EQ(page.data["hotspots"].size(), inputs);
}

TEST(ReportSize, JoinsRunsWhenTheyOutnumberTheRows) {
    Sample run;
    run.add_ranks(3001);
    Trace trace = run.trace();
    trace.labels.clear();
    for (std::uint32_t input = 0; input < 3001; ++input) {
        trace.labels.push_back("run" + std::to_string(input));
        trace.definitions.locations.rows[input].input = InputIndex{input};
    }
    const Page page(trace);
    ASSERT_EQ(page.data["inputs"].size(), 1001U);
    EXPECT_EQ(page.data["inputs"][1]["label"], "run3 – run5");
    EXPECT_EQ(page.data["inputs"][1000]["label"], "run3000");
}

TEST(ReportSize, KnowsAllToAllWithoutKeepingItsLinks) {
    constexpr std::uint32_t ranks = 80;
    for (const bool complete : {true, false}) {
        Sample run;
        run.add_ranks(ranks + 999);
        for (std::uint32_t pair = 0; pair < ranks * ranks; ++pair) {
            if (complete || (pair != 1 && pair != ranks)) {
                run.on(pair / ranks).send(1, pair % ranks);
            }
        }
        // So many runs leave each one room for only a few thousand links.
        Trace trace = run.trace();
        trace.labels.resize(1000);
        for (std::uint32_t input = 1; input < 1000; ++input) {
            trace.definitions.locations.rows[ranks + input - 1].input = InputIndex{input};
        }
        EXPECT_EQ(Page(trace).data["traffic"][0]["topology"].dump(), complete ? R"(["all-to-all"])" : "[]");
    }
}

TEST(ReportText, CannotEndItsScriptElement) {
    EXPECT_EQ(script_text("</script><!--\"\n", 100), R"("\u003c/script>\u003c!--\"\n")");
}

TEST(ReportText, LosesItsMiddleButNoHalfCharacter) {
    EXPECT_EQ(script_text("abcdefghijkl", 14), "\"abcdefghijkl\"");
    EXPECT_EQ(script_text("abcdefghijklm", 14), "\"abcdef…klm\"");
    EXPECT_EQ(script_text("äääääääää", 15), "\"äää…ä\"");
    for (std::size_t limit = 8; limit < 60; ++limit) {
        EXPECT_LE(script_text(std::string(30, '<'), limit).size(), limit);
        EXPECT_LE(script_text(std::string(100, '\x80'), limit).size(), limit);
    }
}

} // namespace
} // namespace froom::test
