#include "analysis/profile.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

namespace froom::analysis::calls_test {

using enum EventType;
using testing::ElementsAre;

struct Tracked : CallListener {
    void opened(const OpenCall& call) {
        profile.opened(call.region.id, call);
        ++depth;
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) { profile.ran(call.region.id, from, to); }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        profile.closed(call.region.id, call, end);
        calls.push_back(fmt::format("{} {}-{} at {}", static_cast<int>(call.region.id), call.start, end, --depth));
        cut_short += ending == Ending::cut_short ? 1 : 0;
        left_open += ending == Ending::left_open ? 1 : 0;
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { ++strays; }

    Profile profile;
    std::vector<std::string> calls;
    std::vector<ProfileEntry> rows;
    int depth = 0, strays = 0, cut_short = 0, left_open = 0;
};

Tracked track(const std::vector<Event>& events, const std::vector<Ref<Region>>& context_regions = {}) {
    Definitions definitions;
    for (const Ref<Region> region : context_regions) {
        definitions.calling_contexts.add({.region = region});
    }
    const ContextTree contexts(definitions);
    CallStack stack(contexts);
    Tracked tracked;
    for (std::uint64_t position = 0; position < events.size(); ++position) {
        stack.add(events[position], {0, 0, position}, tracked);
    }
    stack.finish(tracked);
    tracked.rows = tracked.profile.take_sorted();
    return tracked;
}

ProfileEntry totals(std::uint32_t region, std::uint64_t visits, Ticks inclusive, Ticks exclusive) {
    return {region, visits, inclusive, exclusive};
}

TEST(Calls, CountsRecursionOnceEvenThroughAnotherRegion) {
    const Tracked tracked = track(
        {{Enter, 0, {1}}, {Enter, 10, {2}}, {Enter, 30, {1}}, {Leave, 70, {1}}, {Leave, 75, {2}}, {Leave, 100, {1}}});
    EXPECT_THAT(tracked.calls, ElementsAre("1 30-70 at 2", "2 10-75 at 1", "1 0-100 at 0"));
    EXPECT_THAT(tracked.rows, ElementsAre(totals(1, 2, 100, 75), totals(2, 1, 65, 25)));
}

TEST(Calls, EndsACallWithItsCallerAndIgnoresAStrayLeave) {
    const Tracked tracked =
        track({{Leave, 0, {7}}, {Enter, 1, {1}}, {Enter, 2, {2}}, {Leave, 5, {1}}, {Leave, 9, {2}}});
    EXPECT_THAT(tracked.calls, ElementsAre("2 2-5 at 1", "1 1-5 at 0"));
    EXPECT_EQ(tracked.strays, 2);
    EXPECT_EQ(tracked.cut_short, 1);
    EXPECT_EQ(tracked.left_open, 0);
}

TEST(Calls, EndsOpenCallsAtTheLastEventOfAnyType) {
    const Tracked tracked = track({{Enter, 1, {0}}, {Enter, 2, {1}}, {ProgramEnd, 9, {0}}});
    EXPECT_THAT(tracked.rows, ElementsAre(totals(0, 1, 8, 1), totals(1, 1, 7, 7)));
    EXPECT_EQ(tracked.left_open, 2);
}

TEST(Calls, TakesCallingContextsAndUndefinedRegions) {
    const Tracked tracked = track({{CallingContextEnter, 0, {1, 2}},
                                   {CallingContextSample, 1, {0, 1, 0}},
                                   {Enter, 2, {undefined32}},
                                   {Leave, 3, {undefined32}},
                                   {CallingContextLeave, 5, {1}}},
                                  {Ref<Region>(4), Ref<Region>(6)});
    EXPECT_THAT(tracked.rows, ElementsAre(totals(6, 1, 5, 4), totals(undefined32, 1, 1, 1)));
}

TEST(Calls, SuspendsATaskWhileItsThreadRunsAnother) {
    const Tracked tracked = track({{Enter, 0, {0}},
                                   {ThreadTaskSwitch, 1, {0, 3, 1}},
                                   {Enter, 1, {1}},
                                   {Enter, 2, {2}},
                                   {ThreadTaskSwitch, 3, {0, 3, 0}},
                                   {ThreadTaskSwitch, 4, {0, 3, 2}},
                                   {Enter, 4, {3}},
                                   {Leave, 6, {3}},
                                   {ThreadTaskComplete, 6, {0, 3, 2}},
                                   {ThreadTaskSwitch, 7, {0, 3, 1}},
                                   {Leave, 8, {2}},
                                   {Leave, 9, {1}},
                                   {ThreadTaskComplete, 9, {0, 3, 1}},
                                   {ThreadTaskSwitch, 9, {0, 3, 0}},
                                   {Leave, 10, {0}}});
    EXPECT_THAT(tracked.calls,
                ElementsAre("2 2-3 at 2", "1 1-3 at 1", "3 4-6 at 1", "2 7-8 at 2", "1 7-9 at 1", "0 0-10 at 0"));
    EXPECT_THAT(tracked.rows,
                ElementsAre(totals(0, 1, 10, 4), totals(1, 1, 4, 2), totals(2, 1, 2, 2), totals(3, 1, 2, 2)));
    EXPECT_EQ(tracked.strays + tracked.cut_short + tracked.left_open, 0);
}

TEST(Calls, RunsATaskOnTopOfTheOneThatWaitsForIt) {
    const Tracked tracked = track({{OmpTaskSwitch, 0, {1}},
                                   {Enter, 0, {1}},
                                   {OmpTaskSwitch, 1, {2}},
                                   {Enter, 1, {2}},
                                   {Leave, 2, {2}},
                                   {OmpTaskComplete, 2, {2}},
                                   {OmpTaskSwitch, 2, {1}},
                                   {Leave, 3, {1}}});
    EXPECT_THAT(tracked.calls, ElementsAre("2 1-2 at 1", "1 0-3 at 0"));
}

TEST(Calls, AgreesWithASumOverTicksWhateverTheEvents) {
    std::mt19937 random(9);
    const ContextTree no_contexts;
    CallStack stack(no_contexts);
    Tracked tracked;
    for (int stream = 0; stream < 100; ++stream) {
        std::map<std::uint32_t, ProfileEntry> expected;
        for (Ticks time = 0; time < 200; ++time) {
            const std::array types{Enter, Enter, Leave, Leave, OmpTaskSwitch, OmpTaskComplete};
            const Event event(time == 199 ? ProgramEnd : types.at(random() % types.size()), time, {random() % 5});
            stack.add(event, {0, 0, time}, tracked);
            if (event.type == Enter) {
                ++expected[event.ref<Region>().id].visits;
            }
            for (auto& [region, row] : expected) {
                row.key = region;
                const auto is_this = [id = region](const OpenCall& call) { return call.region.id == id; };
                if (time < 199 && std::any_of(stack.calls().begin(), stack.calls().end(), is_this)) {
                    ++row.inclusive;
                    row.exclusive += is_this(stack.innermost()) ? 1U : 0U;
                }
            }
        }
        stack.finish(tracked);
        const auto rows = tracked.profile.take();
        ASSERT_EQ(rows.size(), expected.size());
        for (const ProfileEntry& row : rows) {
            ASSERT_EQ(row, expected[row.key]) << "stream " << stream;
        }
    }
}

} // namespace froom::analysis::calls_test
