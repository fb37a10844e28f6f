#include "froom/froom.hpp"
#include "support/program.hpp"
#include "support/sample.hpp"

#include <filesystem>

namespace froom::test::own_transform {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using View = transform::Event;
using Out = transform::Output;

/// Each reading gets its own copy of `function`, and so of its state.
template <class Function>
Transform each_event(Function function) {
    struct Calls final : transform::Handler {
        explicit Calls(Function own) : call(std::move(own)) {}
        void on_event(View& event, Out& output) override { call(event, output); }
        Function call;
    };
    return {"mine", [function](const transform::Location&) { return std::make_unique<Calls>(function); }};
}

struct OwnTransform : testing::Test {
    OwnTransform() {
        sample.add_ranks(2);
        sample.on(0).enter(10, "main").call(12, 14, "tiny").send(20, 1, 7, 64).leave(30, "main");
        sample.on(1).enter(10, "main").receive(25, 0, 7, 64).leave(40, "main");
    }

    Sample after(const Transform& step) {
        std::filesystem::remove_all(scratch / "run");
        sample.write(scratch / "run");
        const Job job{.inputs = {{.path = scratch / "run"}},
                      .steps = {step},
                      .outputs = {{.path = scratch / "out"}},
                      .strict = strict,
                      .force = true,
                      .sync = false,
                      .quiet = true};
        run(Ranks(), job);
        return Sample::read(scratch / "out");
    }

    void expect_failure(const Transform& step, const std::string& cause) {
        EXPECT_THAT([&] { after(step); }, ThrowsMessage<Error>(HasSubstr(cause)));
        EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
    }

    Scratch scratch;
    Sample sample;
    bool strict = false;
};

TEST_F(OwnTransform, DropsChangesAndAddsEvents) {
    const Sample result = after(each_event([](View& event, Out& output) {
        if (event.region() == "tiny") {
            return;
        }
        if (event.region() == "main") {
            event.set_region("program");
        }
        if (event.type() == "MpiSend") {
            event.set("msg_length", std::get<std::uint64_t>(event.get("msg_length")) * 2);
            output.enter(event.time() - 1, "sending");
            output.emit(event);
            output.leave(event.time() + 1, "sending");
        } else {
            output.emit(event);
        }
    }));
    EXPECT_THAT(result.lines(0),
                ElementsAre("10 Enter program", "19 Enter sending", "20 MpiSend 1 MPI_COMM_WORLD 7 128",
                            "21 Leave sending", "30 Leave program"));
    EXPECT_THAT(result.names(result.definitions.regions), ElementsAre("program", "sending"));
}

TEST_F(OwnTransform, StartsAfreshForEachLocationAndReading) {
    const Sample result = after(each_event([seen = 0U](View& event, Out& output) mutable {
        event.set_time(100 + seen++);
        output.emit(event);
    }));
    EXPECT_THAT(result.lines(1), ElementsAre("100 Enter main", "101 MpiRecv 0 MPI_COMM_WORLD 7 64", "102 Leave main"));
    EXPECT_EQ(result.definitions.clock.offset, 100U);
    EXPECT_EQ(result.definitions.clock.length, 4U);
}

TEST_F(OwnTransform, HoldsEventsBackAndLeavesOtherLocationsAlone) {
    struct KeepEnds final : transform::Handler {
        void on_event(View& event, Out& output) override {
            if (!last) {
                output.emit(event);
            }
            last = event;
        }
        void on_end(Out& output) override { output.emit(*last); }
        std::optional<View> last;
    };
    const Sample result = after({"ends", [](const transform::Location& location) {
                                     EXPECT_EQ(location.label + "/" + location.name, "run/Master thread");
                                     EXPECT_EQ(location.ticks_per_second, 1'000'000'000U);
                                     return location.group == "Rank 0" ? std::make_unique<KeepEnds>() : nullptr;
                                 }});
    EXPECT_THAT(result.lines(0), ElementsAre("10 Enter main", "30 Leave main"));
    EXPECT_EQ(result.lines(1), sample.lines(1));
}

TEST_F(OwnTransform, GetsAndSetsMetricsAndAttributesByName) {
    Definitions& definitions = sample.definitions;
    const auto power = definitions.metric_members.add({.name = sample.text("power"), .value_type = OTF2_TYPE_DOUBLE});
    Event reading(EventType::Metric, 50, {definitions.metrics.add({.members = {power}}).id});
    reading.values = {Value::of(1.5)};
    reading.attributes = {
        {definitions.attributes.add({sample.text("level"), {}, OTF2_TYPE_INT8}), {OTF2_TYPE_INT8, 0xFE}},
        {definitions.attributes.add({sample.text("note"), {}, OTF2_TYPE_STRING}), Value::of(sample.text("hot"))}};
    sample.on(0).add(reading);

    const Sample result = after(each_event([](View& event, Out& output) {
        if (event.type() == "Metric") {
            EXPECT_EQ(event.get("power"), transform::Value(1.5));
            EXPECT_EQ(event.get("level"), transform::Value(std::int64_t{-2}));
            EXPECT_EQ(event.get("note"), transform::Value("hot"));
            EXPECT_EQ(event.get("absent"), transform::Value());
            EXPECT_THROW(event.set("level", 128), Error);
            EXPECT_THROW(event.set("level", 0.5), Error);
            EXPECT_THROW(event.set("note", 1), Error);
            EXPECT_THROW(event.set_region("main"), Error);
            event.set("power", 3);
            event.set("level", -128);
        }
        output.emit(event);
    }));
    EXPECT_THAT(result.events[0].back().values, ElementsAre(Value::of(3.0)));
    EXPECT_EQ(result.events[0].back().attributes.at(0).value, (Value{OTF2_TYPE_INT8, 0x80}));
}

TEST_F(OwnTransform, WithdrawsOnlyThePromisesThatItBreaks) {
    sample.anchor.set_property("OTF2::MPI_COMMUNICATION_COMPLETE", "true");
    sample.anchor.set_property("OTF2::THREAD_LOCK_EVENT_COMPLETE", "true");
    const Sample result = after(each_event([](View& event, Out& output) {
        if (event.type() != "MpiRecv") {
            output.emit(event);
        }
    }));
    EXPECT_THAT(result.anchor.properties,
                testing::IsSupersetOf({testing::Pair("OTF2::MPI_COMMUNICATION_COMPLETE", "false"),
                                       testing::Pair("OTF2::THREAD_LOCK_EVENT_COMPLETE", "true")}));
}

TEST_F(OwnTransform, WarnsOfRegionsThatItLeavesOpen) {
    strict = true;
    const Transform drop_leaves = each_event([](View& event, Out& output) {
        if (event.type() != "Leave") {
            output.emit(event);
        }
    });
    testing::internal::CaptureStderr();
    expect_failure(drop_leaves, "strict");
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("left without a partner: 3 in run"));
}

TEST_F(OwnTransform, FailsWhenTimeStepsBackEvenIfItHidesTheError) {
    expect_failure(each_event([](View& event, Out& output) {
                       event.set_time(100 - event.time());
                       try {
                           output.emit(event);
                       } catch (const Error&) {
                           return;
                       }
                   }),
                   "the transform 'mine' failed on run/Rank 0/Master thread: it emitted Enter at tick 88 after an "
                   "event at tick 90; time must not step back");
}

TEST_F(OwnTransform, FailsWithWhatItThrows) {
    expect_failure(each_event([](View&, Out&) { throw std::logic_error("no luck"); }),
                   "the transform 'mine' failed on run/Rank 0/Master thread: no luck");
    expect_failure(each_event([](View&, Out&) { throw 1; }), "no std::exception");
    EXPECT_THROW(after({"empty", {}}), UsageError);
}

TEST_F(OwnTransform, FailsWhenAReadingDiffersFromTheFirst) {
    int calls = 0;
    expect_failure(each_event([&](View& event, Out& output) { output.enter(event.time(), std::to_string(calls++)); }),
                   "every reading must emit the same events");
    calls = 0;
    expect_failure(each_event([&](View& event, Out& output) {
                       if (calls++ >= 8) {
                           output.emit(event);
                       }
                   }),
                   "every reading must emit the same events");
}

} // namespace
} // namespace froom::test::own_transform
