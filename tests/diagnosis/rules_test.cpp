// The rules that no recorded sample shows, and what must hold for any trace.

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/diagnosis/profile_log.hpp"
#include "support/sample.hpp"

#include <gmock/gmock.h>
#include <otf2/OTF2_Events.h>

#include <cmath>
#include <random>

namespace froom::test {
namespace diagnosis_rules {
namespace {

using enum EventType;
using testing::ElementsAre;
using Lines = std::vector<std::string>;

analysis::Diagnosis diagnose(const Sample& sample, analysis::Detail detail = analysis::Detail::regions) {
    parallel::World world;
    Findings findings;
    return analysis::diagnose({world, findings}, sample.trace(3), detail);
}

std::string line_of(const analysis::Diagnosis& diagnosis, const analysis::Site& site, double time) {
    return std::to_string(site.location.id) + " " + std::string(diagnosis.name_of(site.region)) + " " +
           std::to_string(std::lround(time));
}

Lines waits_of(const analysis::Diagnosis& diagnosis) {
    Lines lines;
    for (const auto& [site, kind, count, time] : diagnosis.waits) {
        lines.push_back(line_of(diagnosis, site, static_cast<double>(time)) + " " + std::string(name_of(kind)));
    }
    return lines;
}

Lines lines_of(const analysis::Diagnosis& diagnosis, const std::vector<analysis::Share>& shares) {
    Lines lines;
    for (const analysis::Share& share : shares) {
        lines.push_back(line_of(diagnosis, share.site, share.time));
    }
    return lines;
}

Sample with_ranks(std::size_t ranks) {
    Sample sample;
    sample.add_ranks(ranks);
    return sample;
}

void call(Sample& sample, std::size_t location, const std::string& region, Span span,
          const std::vector<Event>& events = {}) {
    sample.on(location).enter(span.first, region);
    for (const Event& event : events) {
        sample.on(location).add(event);
    }
    sample.on(location).leave(span.last, region);
}

TEST(Diagnosis, PassesBlameThroughARankThatOnlyWaited) {
    Sample run = with_ranks(3);
    call(run, 0, "slow", {0, 100});
    call(run, 0, "MPI_Send", {100, 101}, {{MpiSend, 100, {1, 0, 0, 8}}});
    call(run, 1, "MPI_Recv", {0, 110}, {{MpiRecv, 110, {0, 0, 0, 8}}});
    call(run, 1, "MPI_Send", {110, 111}, {{MpiSend, 110, {2, 0, 0, 8}}});
    call(run, 2, "MPI_Recv", {0, 120}, {{MpiRecv, 120, {1, 0, 0, 8}}});
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(waits_of(diagnosis), ElementsAre("1 MPI_Recv 100 late_sender", "2 MPI_Recv 110 late_sender"));
    EXPECT_THAT(lines_of(diagnosis, diagnosis.blame), ElementsAre("0 slow 200", "1 MPI_Recv 10"));
    EXPECT_THAT(lines_of(diagnosis, diagnosis.critical_path),
                ElementsAre("0 slow 100", "1 MPI_Recv 10", "2 MPI_Recv 10"));
}

TEST(Diagnosis, CountsTheWaitForANonBlockingCollectiveAndTheTimeOutsideRegions) {
    Sample run = with_ranks(2);
    const auto complete = [](Ticks time) {
        return Event{NonBlockingCollectiveComplete, time, {OTF2_COLLECTIVE_OP_ALLREDUCE, 0, undefined32, 8, 8, 1}};
    };
    call(run, 0, "MPI_Iallreduce", {0, 1}, {{NonBlockingCollectiveRequest, 0, {1}}});
    call(run, 0, "overlapped", {1, 30});
    call(run, 0, "MPI_Wait", {30, 120}, {complete(120)});
    call(run, 1, "setup", {0, 1});
    call(run, 1, "MPI_Iallreduce", {100, 101}, {{NonBlockingCollectiveRequest, 100, {1}}});
    call(run, 1, "MPI_Wait", {101, 110}, {complete(110)});
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(waits_of(diagnosis), ElementsAre("0 MPI_Wait 70 all_to_all"));
    EXPECT_THAT(lines_of(diagnosis, diagnosis.blame), ElementsAre("1 (outside all regions) 69", "1 setup 1"));
}

TEST(Diagnosis, NeverBlamesAWaitWhoseMessageHasNoPartner) {
    Sample run = with_ranks(2);
    call(run, 0, "MPI_Irecv", {0, 1}, {{MpiIrecvRequest, 0, {1}}});
    call(run, 0, "MPI_Wait", {1, 51}, {{MpiIrecv, 51, {1, 0, 7, 8, 1}}});
    call(run, 1, "work", {0, 50});
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(waits_of(diagnosis), ElementsAre("0 MPI_Wait 50 unknown"));
    EXPECT_TRUE(diagnosis.blame.empty());
    EXPECT_THAT(diagnosis.caveats, ElementsAre(testing::HasSubstr("without a partner: 1")));
}

TEST(Diagnosis, LooksPastTheRankThatCameLastBecauseOfMessagesThatWereNotRecorded) {
    Sample run = with_ranks(3);
    for (std::size_t rank = 0; rank < 3; ++rank) {
        const Ticks worked = rank == 2 ? 100 : 10;
        const Ticks arrives = std::array<Ticks, 3>{11, 105, 101}.at(rank);
        call(run, rank, "work", {0, worked});
        call(run, rank, "MPI_Sendrecv", {worked, arrives});
        call(run, rank, "MPI_Barrier", {arrives, rank == 1 ? 107U : 106U},
             {{MpiCollectiveBegin, arrives, {}}, {MpiCollectiveEnd, 106, {0, 0, undefined32}}});
    }
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(lines_of(diagnosis, diagnosis.blame), ElementsAre("2 work 98", testing::EndsWith("regions) 0")));
    EXPECT_THAT(lines_of(diagnosis, diagnosis.critical_path), testing::Contains("2 work 100"));
}

TEST(Diagnosis, BlamesALateStartOnTheTimeOutsideRegions) {
    Sample run = with_ranks(2);
    call(run, 0, "MPI_Recv", {50, 160}, {{MpiRecv, 160, {1, 0, 0, 8}}});
    call(run, 1, "setup", {140, 150});
    call(run, 1, "MPI_Send", {150, 151}, {{MpiSend, 150, {0, 0, 0, 8}}});
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(lines_of(diagnosis, diagnosis.blame), ElementsAre("1 (outside all regions) 90", "1 setup 10"));
}

TEST(Diagnosis, BlamesTheCallPathThatHasTheExcessOfARegion) {
    Sample run = with_ranks(2);
    for (std::size_t rank = 0; rank < 2; ++rank) {
        const Ticks done = rank == 0 ? 30 : 80;
        call(run, rank, "even", {0, 20}, {{Enter, 0, {run.region("f").id}}, {Leave, 20, {run.region("f").id}}});
        call(run, rank, "uneven", {20, done}, {{Enter, 20, {run.region("f").id}}, {Leave, done, {run.region("f").id}}});
        call(run, rank, "MPI_Barrier", {done, 81},
             {{MpiCollectiveBegin, done, {}}, {MpiCollectiveEnd, 81, {0, 0, undefined32}}});
    }
    const auto diagnosis = diagnose(run, analysis::Detail::call_paths);
    ASSERT_THAT(lines_of(diagnosis, diagnosis.blame), ElementsAre("1 f 50"));
    const auto& paths = diagnosis.callpaths;
    EXPECT_EQ(diagnosis.name_of(paths[paths[diagnosis.blame[0].site.path].parent].region), "uneven");
    EXPECT_EQ(diagnose(run).callpaths.size(), 5U);
}

TEST(Diagnosis, TakesTheTasksInABarrierForWork) {
    Sample run = with_ranks(1);
    const std::size_t worker = run.add_thread(0);
    run.definitions.groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, 0, {0, worker}});
    const auto group =
        run.definitions.groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, 0, {0, 1}});
    const std::uint64_t team = run.definitions.comms.add({run.text("team"), group}).id;
    call(run, 0, "serial", {0, 10});
    run.on(0).add({ThreadFork, 10, {OTF2_PARADIGM_OPENMP, 2}}).add({ThreadTeamBegin, 10, {team}});
    run.on(0).enter(10, "!$omp barrier");
    call(run, 0, "task", {20, 50});
    run.on(0).leave(101, "!$omp barrier").add({ThreadTeamEnd, 101, {team}});
    run.on(worker).add({ThreadTeamBegin, 10, {team}});
    call(run, worker, "loop", {10, 100});
    call(run, worker, "!$omp barrier", {100, 100});
    run.on(worker).add({ThreadTeamEnd, 100, {team}});
    const auto diagnosis = diagnose(run);
    EXPECT_THAT(waits_of(diagnosis), ElementsAre("0 !$omp barrier 60 thread_barrier"));
    EXPECT_THAT(lines_of(diagnosis, diagnosis.critical_path),
                ElementsAre("0 serial 10", "0 !$omp barrier 1", "1 loop 90"));
}

/// Each rank sends and receives at random, whatever the others do, so there are cycles and lone ends.
Sample random_run(unsigned seed) {
    constexpr std::size_t ranks = 3;
    std::mt19937 random(seed);
    Sample run = with_ranks(ranks);
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        Ticks now = 0;
        for (int step = 0; step < 60; ++step) {
            const Span span{now, now + random() % (1 + seed % 20)};
            const std::uint64_t peer = random() % ranks;
            now = span.last + random() % 2;
            switch (random() % 4) {
            case 0:
                call(run, rank, "MPI_Send", span, {{MpiSend, span.first, {peer, 0, 0, 8}}});
                break;
            case 1:
                call(run, rank, "MPI_Recv", span, {{MpiRecv, span.last, {peer, 0, 0, 8}}});
                break;
            case 2:
                call(run, rank, "MPI_Barrier", span,
                     {{MpiCollectiveBegin, span.first, {}}, {MpiCollectiveEnd, span.last, {0, 0, undefined32}}});
                break;
            default:
                call(run, rank, "f" + std::to_string(peer), span);
            }
        }
    }
    return run;
}

TEST(Diagnosis, BlamesAllKnownWaitingAndEndsEvenOnCycles) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const auto diagnosis = diagnose(random_run(seed));
        double unblamed = 0;
        double path = 0;
        for (const analysis::WaitSum& sum : diagnosis.waits) {
            unblamed += sum.kind == analysis::WaitKind::unknown ? 0 : static_cast<double>(sum.time);
        }
        for (const analysis::Share& share : diagnosis.blame) {
            unblamed -= share.time;
        }
        for (const analysis::Share& share : diagnosis.critical_path) {
            path += share.time;
        }
        EXPECT_NEAR(unblamed, 0, 1e-6) << seed;
        EXPECT_LE(path, static_cast<double>(diagnosis.span().length())) << seed;
    }
}

TEST(EntryStore, KeepsSlotsAndTimesOnBothSidesOfEachWidth) {
    using Entries = std::vector<std::pair<Ticks, std::uint64_t>>;
    Entries wanted;
    for (const Ticks time : {1UL, 0x7'FFFFUL, 0x8'0000UL, 0xFFFF'FFFEUL, 0xFFFF'FFFFUL, undefined64}) {
        for (const std::uint64_t slot : {0U, 8190U, 8191U, 8192U, undefined32}) {
            wanted.emplace_back(time, slot);
        }
    }
    analysis::diagnosing::EntryStore store;
    store.append(2 * wanted.size(), [&](auto add) {
        for (const auto& [time, slot] : wanted) {
            add({time, slot});
            add({0, slot});
        }
    });
    Entries found;
    store.read(0, store.end(), [&](analysis::Tally::Entry entry) { found.emplace_back(entry.time, entry.slot); });
    EXPECT_EQ(found, wanted);
}

TEST(ProfileLog, SumsAnyIntervalAsItsStretchesWould) {
    using analysis::Tally;
    constexpr Ticks cuts = 9000;
    // Times of 0, and on both sides of what fits in 32 bits.
    const auto amount = [](Ticks time, unsigned location) { return time % 7 == 0 ? 0 : 0xFFFF'F000 + time + location; };
    analysis::diagnosing::ProfileLog log;
    log.reserve(3);
    for (const unsigned location : {4U, 9U}) {
        log.begin(Ref<Location>(location));
        for (Ticks time = 0; time < cuts; ++time) {
            log.add(time % 3, amount(time, location));
            log.cut(time + 1);
        }
        log.end(0);
    }
    std::mt19937 random(1);
    Tally tally;
    tally.reserve(3);
    for (int round = 0; round < 200; ++round) {
        const Ticks from = round == 0 ? 0 : random() % cuts;
        const Ticks to = round == 0 ? cuts : from + random() % (cuts - from);
        std::array<Ticks, 3> missing{};
        for (Ticks time = from; time < to; ++time) {
            missing.at(time % 3) += amount(time, 9);
        }
        log.sum(Ref<Location>(9), {from, to}, tally);
        tally.drain([&](Tally::Entry entry) { missing.at(entry.slot) -= entry.time; });
        EXPECT_THAT(missing, testing::Each(0U)) << from << " " << to;
    }
}

} // namespace
} // namespace diagnosis_rules
} // namespace froom::test
