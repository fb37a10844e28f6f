// Random traces, for which the generator knows every call and message. The operators must leave just those that a
// plain reading of their rules leaves.

#include "analysis/communicators.hpp"
#include "operators/operating.hpp"

#include <random>
#include <set>

namespace froom::test {
namespace property_tests {
namespace {

using enum EventType;

/// Location (as in the input), start, end and region.
using Call = std::tuple<std::uint64_t, Ticks, Ticks, std::string>;
/// Sender, receiver, and the times at each.
using Transfer = std::tuple<std::uint64_t, std::uint64_t, Ticks, Ticks>;

struct Facts {
    std::multiset<Call> calls;
    std::multiset<Transfer> messages;
    /// The start and end on each member, in order.
    std::vector<std::map<std::uint64_t, std::pair<Ticks, Ticks>>> barriers;
};

class RandomRun {
public:
    explicit RandomRun(unsigned seed) : random_(seed), ranks_(2 + below(3)), open_(ranks_) {
        sample.add_ranks(ranks_);
        std::vector<std::uint64_t> backwards;
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
            sample.definitions.locations.rows[rank].name = sample.text("T" + std::to_string(rank));
            backwards.push_back(ranks_ - 1 - rank);
            open(rank, "main");
        }
        add_comm(sample, "backwards", backwards);
        for (int step = 0; step < 150; ++step) {
            now_ += below(4);
            act(below(ranks_));
        }
        while (!in_flight_.empty()) {
            arrive();
        }
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
            while (!open_[rank].empty()) {
                close(rank);
            }
        }
    }

    std::size_t below(std::size_t limit) { return random_() % limit; }
    [[nodiscard]] Ticks end() const { return now_; }
    [[nodiscard]] std::size_t ranks() const { return ranks_; }

    Sample sample;
    Facts facts;

private:
    struct Flight {
        std::uint64_t from, to, comm, tag, id;
        Ticks sent;
    };

    void act(std::size_t rank) {
        const std::size_t choice = below(20);
        if (choice < 6) {
            open(rank, "f" + std::to_string(below(5)));
        } else if (choice < 12 && open_[rank].size() > 1) {
            close(rank);
        } else if (choice < 16) {
            depart(rank);
        } else if (choice < 19 && !in_flight_.empty()) {
            arrive();
        } else if (choice == 19) {
            barrier();
        }
    }

    void open(std::size_t rank, const std::string& region) {
        sample.on(rank).enter(now_, region);
        open_[rank].emplace_back(now_, region);
    }

    void close(std::size_t rank) {
        const auto [start, region] = open_[rank].back();
        open_[rank].pop_back();
        sample.on(rank).leave(now_, region);
        facts.calls.emplace(rank, start, now_, region);
    }

    [[nodiscard]] std::uint64_t rank_in(std::uint64_t comm, std::uint64_t rank) const {
        return comm == 0 ? rank : ranks_ - 1 - rank;
    }

    /// The messages with the tag 1 use requests. A message's length is its id.
    void depart(std::size_t from) {
        const Flight flight{from, (from + 1 + below(ranks_ - 1)) % ranks_, below(2), below(2), ++messages_, now_};
        const auto& [sender, to, comm, tag, id, sent] = in_flight_.emplace_back(flight);
        sample.on(from).add({tag == 1 ? MpiIsend : MpiSend, now_, {rank_in(comm, to), comm, tag, id, id}});
        if (tag == 1) {
            sample.on(to).add({MpiIrecvRequest, now_, {id}});
        }
    }

    void arrive() {
        const auto [from, to, comm, tag, id, sent] = in_flight_.front();
        in_flight_.erase(in_flight_.begin());
        sample.on(to).add({tag == 1 ? MpiIrecv : MpiRecv, now_, {rank_in(comm, from), comm, tag, id, id}});
        facts.messages.emplace(from, to, sent, now_);
        if (tag == 1) {
            now_ += below(3);
            sample.on(from).add({MpiRequestTest, now_, {id}}).add({MpiIsendComplete, now_, {id}});
        }
    }

    void barrier() {
        auto& members = facts.barriers.emplace_back();
        for (std::size_t rank = 0; rank < ranks_; ++rank) {
            const auto [start, end] = members[rank] = {now_ + below(5), now_ + 5 + below(5)};
            add_barrier(sample.on(rank), start, end);
        }
        now_ += 10;
    }

    std::mt19937 random_;
    std::size_t ranks_;
    std::vector<std::vector<std::pair<Ticks, std::string>>> open_;
    std::vector<Flight> in_flight_;
    Ticks now_ = 0;
    std::uint64_t messages_ = 0;
};

/// Reads the facts back, and fails the test for any half.
class Reading {
public:
    explicit Reading(const Sample& sample) : sample_(sample), communicators_(sample.definitions) {
        for (std::size_t location = 0; location < sample.events.size(); ++location) {
            read(Ref<Location>(location));
        }
        for (const auto& [id, ends] : ends_) {
            EXPECT_EQ(ends.size(), 2) << "message " << id;
            const auto [from, to, sent, unused] = ends.begin()->second;
            EXPECT_EQ(std::get<0>(ends.rbegin()->second), from);
            EXPECT_EQ(std::get<1>(ends.rbegin()->second), to);
            facts.messages.emplace(from, to, sent, std::get<3>(ends.rbegin()->second));
        }
        EXPECT_EQ(regions_.size(), sample.definitions.regions.size()) << "a region is unused";
    }

    Facts facts;

private:
    [[nodiscard]] std::uint64_t origin(Ref<Location> location) const {
        return std::stoull(
            std::string(sample_.definitions.strings[sample_.definitions.locations[location].name].substr(1)));
    }

    void read(Ref<Location> location) {
        std::vector<const Event*> open;
        std::set<std::uint64_t> requests;
        std::size_t barriers = 0;
        for (Ticks latest = 0; const Event& event : sample_.events[location.id]) {
            ASSERT_GE(event.time, std::exchange(latest, event.time));
            if (event.type == Enter || event.type == MpiCollectiveBegin) {
                open.push_back(&event);
            } else if (event.type == Leave || event.type == MpiCollectiveEnd) {
                ASSERT_FALSE(open.empty());
                ASSERT_EQ(open.back()->ref<Region>(), event.ref<Region>());
                note_end(origin(location), open.back()->time, event, barriers);
                open.pop_back();
            } else {
                note_message(location, event, requests);
            }
        }
        EXPECT_THAT(open, IsEmpty());
        EXPECT_THAT(requests, IsEmpty());
    }

    void note_end(std::uint64_t location, Ticks start, const Event& event, std::size_t& barriers) {
        if (event.type == Leave) {
            const Region& region = sample_.definitions.regions[event.ref<Region>()];
            facts.calls.emplace(location, start, event.time, sample_.definitions.strings[region.name]);
            regions_.insert(event.ref<Region>());
        } else {
            facts.barriers.resize(std::max(facts.barriers.size(), ++barriers));
            facts.barriers[barriers - 1][location] = {start, event.time};
        }
    }

    void note_message(Ref<Location> location, const Event& event, std::set<std::uint64_t>& requests) {
        if (event.type == MpiIsend || event.type == MpiIrecvRequest) {
            requests.insert(event[Field::request_id]);
        } else if (event.has(Field::request_id)) {
            EXPECT_TRUE(requests.contains(event[Field::request_id]));
            requests.erase(event.type == MpiRequestTest ? undefined64 : event[Field::request_id]);
        }
        if (event.has(Field::msg_length)) {
            const bool sends = event.has(Field::receiver);
            const std::uint64_t peer = origin(communicators_.peer(event.ref<Comm>(), location, event.fields[0]));
            ends_[event[Field::msg_length]][sends ? 0 : 1] = {sends ? origin(location) : peer,
                                                              sends ? peer : origin(location), event.time, event.time};
        }
    }

    const Sample& sample_;
    analysis::Communicators communicators_;
    std::map<std::uint64_t, std::map<int, Transfer>> ends_;
    std::set<Ref<Region>> regions_;
};

/// A cut, a selection and a filter, each of which may be off.
struct Choices {
    explicit Choices(RandomRun& run)
        : from(run.below(2) * run.below(run.end() / 2)), to(run.end() - run.below(2) * run.below(run.end() / 2)),
          dropped(run.below(2 * run.ranks())), region("f" + std::to_string(run.below(8))),
          least(run.below(2) * run.below(30)) {}

    [[nodiscard]] std::vector<Step> steps() const {
        return {Cut{ticks(from), ticks(to)}, Select{.drop_locations = {"*/T" + std::to_string(dropped)}},
                Filter{.drop_regions = {region}, .min_duration = ticks(least)}};
    }
    [[nodiscard]] Lines flags() const {
        return {"--from",
                ticks(from),
                "--to",
                ticks(to),
                "--drop-locations",
                "*/T" + std::to_string(dropped),
                "--drop-regions",
                region,
                "--min-duration",
                ticks(least)};
    }
    static std::string ticks(Ticks count) { return std::to_string(count) + "ns"; }

    void expect_applied(const Facts& before, const Sample& result) const {
        Facts expected;
        for (const auto& [location, start, end, name] : before.calls) {
            if (location != dropped && name != region && std::min(end, to) >= std::max(start, from) + least) {
                expected.calls.emplace(location, std::max(start, from), std::min(end, to), name);
            }
        }
        for (const auto& [sender, receiver, sent, received] : before.messages) {
            if (sender != dropped && receiver != dropped && sent >= from && received <= to) {
                expected.messages.emplace(sender, receiver, sent, received);
            }
        }
        for (auto members : before.barriers) {
            members.erase(dropped);
            if (std::all_of(members.begin(), members.end(), [&](const auto& member) {
                    return member.second.first >= from && member.second.second <= to;
                })) {
                expected.barriers.push_back(members);
            }
        }
        const Facts found = Reading(result).facts;
        EXPECT_EQ(found.calls, expected.calls);
        EXPECT_EQ(found.messages, expected.messages);
        EXPECT_EQ(found.barriers, expected.barriers);
    }

    Ticks from;
    Ticks to;
    std::uint64_t dropped;
    std::string region;
    Ticks least;
};

TEST(RandomOperators, CutSelectAndFilterLeaveWhatTheirRulesSay) {
    for (unsigned seed = 0; seed < 150 && !HasFailure(); ++seed) {
        SCOPED_TRACE(seed);
        RandomRun run(seed);
        const Choices choices(run);
        choices.expect_applied(run.facts, operate(run.sample, choices.steps()));
    }
}

TEST(RandomOperators, RenamingAndAnonymisingChangeOnlyNames) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const RandomRun run(seed);
        const Operated renamed = operate(run.sample, {Rename{"regions", "f[0-2]", "g"}, Anonymize{}});
        std::map<std::string, std::uint64_t> new_ids;
        std::vector<std::vector<Event>> events = run.sample.events;
        for (std::size_t location = 0; location < events.size(); ++location) {
            for (std::size_t at = 0; at < events[location].size(); ++at) {
                if (Event& event = events[location][at]; event.has(Field::region)) {
                    const std::string name = run.sample.names(run.sample.definitions.regions).at(event.fields[0]);
                    const std::uint64_t found = renamed.events.at(location).at(at).fields[0];
                    event.fields[0] = new_ids.emplace(name <= "f2" ? "g" : name, found).first->second;
                }
            }
        }
        EXPECT_EQ(renamed.events, events) << seed;
        EXPECT_EQ(renamed.definitions.regions.size(), new_ids.size()) << seed;
    }
}

/// The sender, the receiver and their times, for the messages on the last communicator.
std::vector<Transfer> connections_in(const Sample& sample) {
    const analysis::Communicators communicators(sample.definitions);
    const Ref<Comm> comm(sample.definitions.comms.size() - 1);
    std::map<std::pair<std::uint64_t, std::uint64_t>, Transfer> by_tag;
    for (std::size_t location = 0; location < sample.events.size(); ++location) {
        for (const Event& event : sample.events[location]) {
            if (event.ref<Comm>() == comm && event.type == MpiSend) {
                auto& [sender, receiver, sent, received] = by_tag[{location, event[Field::msg_tag]}];
                std::tie(sender, sent) = std::pair(location, event.time);
            } else if (event.ref<Comm>() == comm) {
                const Ref<Location> peer = communicators.peer(comm, Ref<Location>(location), event[Field::sender]);
                auto& [sender, receiver, sent, received] = by_tag[{peer.id, event[Field::msg_tag]}];
                std::tie(receiver, received) = std::pair(location, event.time);
            }
        }
    }
    std::vector<Transfer> connections;
    connections.reserve(by_tag.size());
    for (const auto& [tag, transfer] : by_tag) {
        connections.push_back(transfer);
    }
    return connections;
}

TEST(RandomOperators, ConnectingLeavesNoSendAndReceiveThatWouldRatherHaveEachOther) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const RandomRun run(seed);
        // The location and time of each call, with the distance to its partner.
        std::multimap<std::pair<std::uint64_t, Ticks>, Ticks> sends;
        std::multimap<std::pair<std::uint64_t, Ticks>, Ticks> receives;
        for (const auto& [location, start, end, name] : run.facts.calls) {
            (name <= "f1" ? sends : receives).insert({{location, name <= "f1" ? start : end}, undefined64});
        }
        const auto pair = [](auto& calls, std::uint64_t location, Ticks time, Ticks distance) {
            const auto [first, end] = calls.equal_range({location, time});
            const auto free = std::find_if(first, end, [](const auto& call) { return call.second == undefined64; });
            ASSERT_NE(free, end);
            free->second = distance;
        };
        for (const auto& [from, to, sent, received] :
             connections_in(operate(run.sample, {Connect{"f[01]", "*[2-4n]"}}))) {
            ASSERT_TRUE(from != to && sent <= received) << seed;
            pair(sends, from, sent, received - sent);
            pair(receives, to, received, received - sent);
        }
        for (const auto& [send, send_has] : sends) {
            for (const auto& [receive, receive_has] : receives) {
                ASSERT_FALSE(send.first != receive.first && send.second <= receive.second &&
                             receive.second - send.second < std::min(send_has, receive_has))
                    << seed;
            }
        }
    }
}

TEST(RandomOperators, GiveTheSameBytesOnAnyNumberOfRanks) {
    for (unsigned seed = 0; seed < 3; ++seed) {
        SCOPED_TRACE(seed);
        const Scratch scratch;
        RandomRun run(seed);
        run.sample.write(scratch / "run");
        const Choices choices(run);
        const auto merge = [&](const std::string& name, Lines arguments, int ranks) {
            arguments.insert(arguments.begin(), {"merge", scratch / "run", "-o", scratch / name, "--no-sync"});
            succeed(arguments, ranks);
            return files_of(scratch / name);
        };
        const int ranks = 2 + static_cast<int>(seed);
        merge("some", choices.flags(), ranks);
        choices.expect_applied(run.facts, Sample::read(scratch / "some"));

        Lines all = choices.flags();
        all.insert(all.end(), {"--connect", "f1=f2", "--rename", "regions:f[34]=g", "--anonymize"});
        EXPECT_EQ(merge("alone", all, 0), merge("together", all, ranks));
        succeed({"verify", "--strict", scratch / "together"});
    }
}

} // namespace
} // namespace property_tests
} // namespace froom::test
