#include "sinks/skeleton/recording.hpp"

#include "model/text.hpp"
#include "sinks/skeleton/statements.hpp"

#include <numeric>

namespace froom::sinks::skeleton {
namespace {

using namespace analysis::loops;
using analysis::replay::Script;

/// For the times of all ranks together.
constexpr std::uint64_t room_for_times = 20'000;
/// A compiler takes about a gigabyte for them.
constexpr std::size_t most_numbers = 8'000'000;
/// As `call` in skeleton.c.in reads them.
enum Has : std::uint64_t {
    has_comm = 1,
    has_send = 2,
    has_receive = 4,
    has_collective = 8,
    has_counts = 16,
    has_slot = 32,
    has_due = 64,
    form_unit = 128
};

class PlayerRecorder {
public:
    PlayerRecorder(const Script& script, const analysis::replay::Rehearsed& rehearsed, std::uint32_t player,
                   std::uint64_t ticks_per_second, Recording& recording)
        : script_(script), rehearsed_(rehearsed), log_(script.logs[player]), rank_(script.model->ranks[player]),
          nanoseconds_(0, 0, ticks_per_second, nanoseconds_per_second), recording_(recording),
          arguments_(recording.last_site + 1), visits_(recording.last_site + 1), span_(log_.span) {
        for (std::uint64_t at = 0; at < log_.size; ++at) {
            const LoggedCall call = log_[at];
            const std::string& name = script.name_of(call).text;
            span_.first = name == "MPI_Init" || name == "MPI_Init_thread" ? call.left : span_.first;
            span_.last = name == "MPI_Finalize" ? call.entered : span_.last;
        }
    }

    void record(std::map<Tape, std::size_t>& known_tapes) {
        walk_all(); // only counts, since there are no samplers yet
        const auto busy = std::count_if(visits_.begin(), visits_.end(), [](std::uint64_t count) { return count > 1; });
        const std::uint64_t room = room_for_times / script_.logs.size() / static_cast<std::uint64_t>(busy + 1);
        for (const std::uint64_t count : visits_) {
            times_.emplace_back(count, room);
        }
        walk_all();

        const auto add = [&](const Tape& tape) {
            const auto [known, is_new] = known_tapes.try_emplace(tape, recording_.tapes.size());
            if (is_new) {
                recording_.tapes.insert(recording_.tapes.end(), tape.begin(), tape.end());
            }
            recording_.starts.push_back(known->second);
        };
        for (std::size_t site = 0; site < arguments_.size(); ++site) {
            Tape tape;
            recording_.depth =
                std::max(recording_.depth, append_folded(tape, arguments_[site], arguments_[site].items()));
            add(tape);
            add(std::move(times_[site]).finish());
        }
        require_room(recording_.tapes.size() + recording_.starts.size());
        recording_.length = std::max(recording_.length, span_.length());
        recording_.buffered = std::max(recording_.buffered, buffered_);
    }

private:
    [[nodiscard]] bool is_counting() const { return times_.empty(); }

    static void require_room(std::size_t numbers) {
        if (numbers > most_numbers) {
            analysis::replay::refuse("the run's sizes and peers take more than " + grouped(most_numbers) +
                                     " numbers. Use --shorten, or cut the trace with --iterations.");
        }
    }

    void write(const Site& site, std::initializer_list<std::uint64_t> numbers) {
        Folder& folder = arguments_[site.number];
        for (const std::uint64_t number : is_counting() ? std::initializer_list<std::uint64_t>() : numbers) {
            folder.add(number);
        }
        require_room(folder.items().size());
    }

    /// The part of a stretch that lies between MPI_Init and MPI_Finalize.
    [[nodiscard]] Ticks within(Ticks from, Ticks to) const {
        return Span{std::max(from, span_.first), std::min(to, span_.last)}.length();
    }

    void compute(std::size_t site, Ticks time) {
        if (is_counting()) {
            ++visits_[site];
        } else {
            times_[site].add(nanoseconds_(time));
        }
    }

    void walk_all() {
        at_ = 0;
        walk(script_.model->nodes, 0);
        compute(recording_.last_site, within(log_[at_].gap_begin(), span_.last));
    }

    void walk(const Nodes& nodes, std::uint64_t iteration) {
        for (const Node& node : nodes) {
            Site& site = recording_.sites.at(&node);
            const Use* use = node.use_of(rank_);
            if (use == nullptr) {
                continue; // its empty tape says 0 for ever
            }
            if (node.kind == Node::Kind::calls) {
                for (std::uint64_t done = 0; done < use->count; ++done, ++at_) {
                    is_counting() ? compute(site.number, 0) : record_call(site);
                }
                write(site, {0});
            } else if (site.shortened) {
                walk_shortened(node, site, use->count);
            } else {
                const std::uint64_t count =
                    node.kind == Node::Kind::loop ? use->count : (use->when.contains(iteration) ? 1 : 0);
                if (!site.count) {
                    write(site, {count});
                }
                for (std::uint64_t inner = 0; inner < count; ++inner) {
                    walk(node.body, inner);
                }
            }
        }
    }

    void walk_shortened(const Node& loop, const Site& site, std::uint64_t count) {
        const auto kept_end = std::lower_bound(site.kept.begin(), site.kept.end(), count);
        if (!site.count) {
            write(site, {static_cast<std::uint64_t>(kept_end - site.kept.begin())});
        }
        auto kept = site.kept.begin();
        Ticks& all_time = recording_.loop_times[*site.shortened].first;
        Ticks& kept_time = recording_.loop_times[*site.shortened].second;
        for_each_iteration(log_, loop, rank_, at_, [&](const IterationSpan& span) {
            Ticks start = log_[span.first_call].gap_begin();
            if (span.number == 1) { // the set-up before a loop is not to be scaled with it
                compute(site.number, within(start, span.start));
                start = span.start;
            }
            const Ticks time = is_counting() ? 0 : within(start, log_[span.end_call].gap_begin());
            all_time += time;
            if (kept != kept_end && *kept == span.number - 1) {
                kept_time += time;
                walk(loop.body, *kept++);
            }
            at_ = span.end_call;
        });
    }

    /// Of the next call if that is a blocking receive, for which a probe can safely wait.
    [[nodiscard]] LoggedCall with_probed_message(LoggedCall probe) const {
        if (const LoggedCall next = log_[at_ + 1]; next.receives && !next.sends && !next.is_request) {
            probe.receives = true;
            std::tie(probe.comm, probe.from, probe.receive_tag) = std::tie(next.comm, next.from, next.receive_tag);
        }
        return probe;
    }

    void record_call(Site& site) {
        LoggedCall call = log_[at_];
        const CallName& name = script_.name_of(call);
        std::size_t slot = 0;
        if (call.is_request && call.completion != undefined32) {
            slot = free_slots_.empty() ? slots_++ : free_slots_.extract(free_slots_.begin()).value();
            recording_.slots = std::max(recording_.slots, slots_);
            due_[at_ + call.completion].push_back(slot);
        }
        const auto due = due_.extract(at_);
        const std::string statement = statement_of(call, name, due ? due.mapped().size() : 0);
        const auto form =
            static_cast<std::size_t>(std::find(site.forms.begin(), site.forms.end(), statement) - site.forms.begin());
        site.forms.resize(std::max(site.forms.size(), form + 1), statement);
        const bool is_local =
            statement.empty() && name.sort != CallName::Sort::region && name.sort != CallName::Sort::polls;
        compute(site.number, within(call.gap_begin(), is_local ? call.left : call.entered) + call.work);

        call = name.text == "MPI_Probe" || name.text == "MPI_Iprobe" ? with_probed_message(call) : call;
        const bool has_list = call.is_collective && call.received != 0;
        const std::size_t comm = call.communicates() ? recording_.comms[call.comm] : 0;
        const auto bit = [](bool is_set, Has has) { return is_set ? has : std::uint64_t{0}; };
        write(site, {(form + 1) * form_unit + bit(comm != 0, has_comm) + bit(slot != 0, has_slot) +
                     bit(call.sends, has_send) + bit(call.receives, has_receive) +
                     bit(call.is_collective, has_collective) + bit(has_list, has_counts) + bit(!due.empty(), has_due)});
        for (const std::size_t number : {comm, slot}) {
            if (number != 0) {
                write(site, {number});
            }
        }
        record_transfer(site, call);
        if (call.sends && lower_case(name.text).ends_with("bsend")) {
            buffered_ += 2 * call.sent + 1024;
        }
        if (due) {
            write(site, {due.mapped().size()});
            for (const std::size_t done : due.mapped()) {
                write(site, {done});
                free_slots_.insert(done);
            }
        }
    }

    void record_transfer(const Site& site, const LoggedCall& call) {
        std::uint64_t room = call.sends ? call.sent : 0;
        if (call.sends) {
            write(site, {call.to, call.send_tag, call.sent});
        }
        if (call.receives) {
            write(site, {call.from, call.receive_tag, call.received});
        }
        if (call.is_collective) {
            std::vector<std::uint64_t> counts(rehearsed_.counts.get(call.received));
            for (std::size_t at = 0; at < counts.size(); ++at) {
                counts[at] = rehearsed_.counts.get(call.received + 1 + at);
            }
            room = std::max(call.sent * (counts_for_each(call.op) ? script_.comms[call.comm].size() : 1),
                            std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
            write(site, {call.to == undefined32 ? 0 : call.to, call.sent, room});
            counts.insert(counts.begin(), counts.empty() ? 0 : 1, counts.size());
            std::for_each(counts.begin(), counts.end(), [&](std::uint64_t count) { write(site, {count}); });
        }
        recording_.most_sent = std::max(recording_.most_sent, room);
    }

    const Script& script_;
    const analysis::replay::Rehearsed& rehearsed_;
    const CallLog& log_;
    std::uint32_t rank_;
    TimeMap nanoseconds_;
    Recording& recording_;
    /// By site.
    std::vector<Folder> arguments_;
    std::vector<std::uint64_t> visits_;
    std::vector<TimeSampler> times_;
    Span span_;
    std::uint64_t at_ = 0;
    /// Slot 0 is for blocking calls, and for requests that are freed.
    std::size_t slots_ = 1;
    std::set<std::size_t> free_slots_;
    /// By the call that completes them.
    std::map<std::uint64_t, std::vector<std::size_t>> due_;
    std::uint64_t buffered_ = 0;
};

} // namespace

void record_players(parallel::World& world, const Script& script, const analysis::replay::Rehearsed& rehearsed,
                    std::uint64_t ticks_per_second, Recording& recording) {
    recording.tapes = {-INT64_MAX, 1, 0};
    std::map<Tape, std::size_t> known_tapes{{Tape(), 0}};
    for (std::uint32_t player = 0; player < script.model->ranks.size(); ++player) {
        PlayerRecorder(script, rehearsed, player, ticks_per_second, recording).record(known_tapes);
        world.poll();
    }
}

} // namespace froom::sinks::skeleton
