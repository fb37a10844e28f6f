#include "analysis/replay/script.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <deque>

namespace froom::analysis::replay {
namespace scripting {
namespace {

/// MPI libraries offer a few thousand.
constexpr std::size_t most_comms_of_a_rank = 2000;

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(), [&](std::string_view start) { return name.starts_with(start); });
}

/// Whether a call of this name moves data between ranks, unless its peer is MPI_PROC_NULL.
bool is_message(std::string_view name) {
    return !name.ends_with("_init") && is_one_of(name, {"Send", "Ssend", "Bsend", "Rsend", "Isend", "Issend", "Ibsend",
                                                        "Irsend", "Recv", "Irecv", "Start", "Mrecv", "Imrecv"});
}

bool is_collective(std::string_view name) {
    const std::string plain = lower_case(name.substr(name.starts_with('I') ? 1 : 0));
    return !name.ends_with("_init") && name != "Reduce_local" &&
           is_one_of(plain, {"barrier", "bcast", "gather", "scatter", "allgather", "alltoall", "reduce", "allreduce",
                             "scan", "exscan", "neighbor_"});
}

bool moves_data(OTF2_CollectiveOp op) {
    return op <= OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK;
}

bool communicates(const loops::Model& model) {
    bool any = false;
    for_each_node(model.nodes, [&](const Node& node) { any = any || node.statistics.sized != 0; });
    return any;
}

} // namespace
} // namespace scripting

void refuse(const std::string& reason) {
    fail("cannot write a skeleton: {}", reason);
}

Script::Script(Context context, const loops::Loops& found) : findings(context.findings), vocabulary(found.vocabulary) {
    if (context.world.is_root()) {
        choose_model(found);
    }
    gather_logs(context.world, found);
    if (context.world.is_root()) {
        correct_communicators(found);
    }
    for (std::uint32_t player = 0; player < logs.size(); ++player) {
        translate(found, player);
        if (vocabulary.is_eztrace || !logs[player].has_completions) {
            infer_completions(player);
        }
        context.world.poll();
    }
}

std::string Script::place(std::uint32_t player, std::uint64_t call) const {
    return fmt::format("{}, call {} of rank {},", name_of(logs[player][call]).text, call + 1, model->ranks[player]);
}

void Script::choose_model(const loops::Loops& found) {
    for (const loops::Model& other : found.models) {
        if (!scripting::communicates(other)) {
            continue;
        }
        if (model != nullptr && model->run != other.run) {
            refuse(fmt::format(
                "it replays one run, and the trace has {} and {}. Name one, or keep it with --keep-locations.",
                model->run_name, other.run_name));
        }
        if (model != nullptr) {
            refuse("several threads of a rank communicate, and it has one.");
        }
        model = &other;
    }
    if (model == nullptr) {
        refuse("the trace has no message and no collective operation.");
    }
}

void Script::gather_logs(parallel::World& world, const loops::Loops& found) {
    const auto chosen = world.broadcast(world.is_root() ? std::pair(model->run, model->thread) : std::pair(0U, 0U));
    std::vector<std::pair<std::uint32_t, CallLog>> own;
    for (const CallLog& log : found.logs()) {
        if (const loops::Actor& actor = found.actor_of(log.location); std::pair(actor.run, actor.thread) == chosen) {
            own.emplace_back(actor.rank, log);
        }
    }
    std::map<std::uint32_t, CallLog> by_rank;
    std::uint64_t total = 0;
    for (auto [rank, log] : world.concatenate(own)) {
        log.store = &store_;
        log.first = std::exchange(total, total + log.size + 1);
        by_rank[rank] = log;
    }

    struct Block {
        std::uint32_t rank = 0;
        std::uint64_t first = 0;
        std::vector<LoggedCall> calls;
        FROOM_FIELDS(rank, first, calls)
    };
    const std::size_t block_size = std::max(16U, (1U << 15U) / static_cast<unsigned>(world.size()));
    auto next = own.begin();
    for (std::uint64_t at = 0; world.any(next != own.end());) {
        Block block;
        if (next != own.end()) {
            block = {next->first, at};
            for (; at <= next->second.size && block.calls.size() < block_size; ++at) {
                block.calls.push_back(next->second[at]);
            }
            if (at > next->second.size) {
                ++next;
                at = 0;
            }
        }
        for (const Block& came : world.gather(std::move(block))) {
            for (std::size_t offset = 0; offset < came.calls.size(); ++offset) {
                by_rank.at(came.rank).set(came.first + offset, came.calls[offset]);
            }
        }
    }
    for (const auto& [rank, log] : by_rank) {
        logs.push_back(log);
    }
}

/// EZTrace gives the receives of Fortran programs another communicator than their sends.
void Script::correct_communicators(const loops::Loops& found) {
    // By receiver, the sender's rank in the communicator, and tag.
    std::map<std::array<std::uint32_t, 3>, std::set<std::uint32_t>> sent_on;
    for (const CallLog& log : vocabulary.is_eztrace ? logs : std::vector<CallLog>()) {
        for (std::uint64_t at = 0; at < log.size; ++at) {
            if (const LoggedCall call = log[at]; call.sends) {
                const std::uint32_t sender = found.communicators.membership(Ref<Comm>(call.comm), log.location).rank;
                sent_on[{found.peer_of(log.location, call.comm, call.to), sender, call.send_tag}].insert(call.comm);
            }
        }
    }
    std::uint64_t corrected = 0;
    for (std::uint32_t player = 0; player < logs.size() && !sent_on.empty(); ++player) {
        for (std::uint64_t at = 0; at < logs[player].size; ++at) {
            LoggedCall call = logs[player][at];
            const auto sends = call.receives && !call.sends
                                   ? sent_on.find({model->ranks[player], call.from, call.receive_tag})
                                   : sent_on.end();
            if (sends == sent_on.end() || sends->second.contains(call.comm)) {
                continue;
            }
            if (sends->second.size() > 1) {
                refuse(place(player, at) +
                       " is recorded on a communicator without its send, and several others have one.");
            }
            call.comm = *sends->second.begin();
            logs[player].set(at, call);
            ++corrected;
        }
    }
    findings.count(Severity::notice, model->run_name, "receives put on the communicator of their sends", corrected);
}

std::uint32_t Script::comm_of(const loops::Loops& found, std::uint32_t player, std::uint64_t at) {
    const Ref<Comm> id(logs[player][at].comm);
    const auto [known, is_new] = comm_positions_.try_emplace(id.id, comms.size());
    if (is_new) {
        const auto own = found.communicators.membership(id, logs[player].location);
        if (own.side != 0) {
            refuse(place(player, at) + " is on an inter-communicator.");
        }
        Communicator& comm = comms.emplace_back(Communicator{id});
        comm.players.assign(own.size, undefined32);
        for (std::uint32_t other = 0; other < logs.size(); ++other) {
            if (const auto rank = found.communicators.membership(id, logs[other].location).rank; rank < own.size) {
                comm.players[rank] = other;
                comm.rank_of[other] = rank;
            }
        }
        if (own.size == 1 && comm.rank_of.size() > 1) {
            comm = {id};
        }
        if (own.size == 0 || comm.rank_of.size() != comm.players.size()) {
            refuse(place(player, at) + " is on a communicator with members whose calls the trace lacks.");
        }
    }
    if (const Communicator& comm = comms[known->second]; !comm.players.empty() && !comm.rank_of.contains(player)) {
        refuse(place(player, at) + " is on a communicator that does not hold the rank.");
    }
    return known->second;
}

void Script::translate(const loops::Loops& found, std::uint32_t player) {
    const CallLog& log = logs[player];
    std::set<std::uint32_t> used;
    for (std::uint64_t at = 0; at < log.size; ++at) {
        LoggedCall call = log[at];
        const CallName& name = name_of(call);
        if (call.is_one_sided) {
            refuse(place(player, at) + " is one-sided communication, which it does not replay.");
        }
        if (call.communicates() && !name.text.starts_with("MPI_") && name.text != "collective") {
            refuse(place(player, at) + " is no call of MPI.");
        }
        const bool is_silent = !call.communicates() && (scripting::is_collective(name.brief()) ||
                                                        (vocabulary.is_eztrace && scripting::is_message(name.brief())));
        if (is_silent || (call.is_collective && call.comm == undefined32 && scripting::is_collective(name.brief()))) {
            refuse(place(player, at) +
                   " has no record of its peers and sizes. Record the run with another tracer, such as Score-P.");
        }
        call.is_collective = call.is_collective && call.comm != undefined32 && scripting::moves_data(call.op);
        const bool never_arrives = is_unnamed(call) && !vocabulary.is_eztrace && log.has_completions;
        if (call.is_cancelled || never_arrives) {
            call.sends = call.receives = false;
        }
        if (call.communicates() && !is_unnamed(call)) {
            const std::uint32_t recorded = call.comm;
            const Communicator& comm = comms[call.comm = comm_of(found, player, at)];
            const auto rank_in_comm = [&](std::uint32_t peer) {
                const std::uint32_t rank = found.peer_of(log.location, recorded, peer);
                const auto other = std::lower_bound(model->ranks.begin(), model->ranks.end(), rank);
                const auto position = static_cast<std::uint32_t>(other - model->ranks.begin());
                const bool is_member = comm.players.empty() ? position == player : comm.rank_of.contains(position);
                return is_member ? comm.rank(position) : undefined32;
            };
            call.to = rank_in_comm(call.to);
            call.from = rank_in_comm(call.from);
            call.sends = call.sends && call.to != undefined32;
            call.receives = call.receives && call.from != undefined32;
            used.insert(call.comm);
        }
        if (used.size() > scripting::most_comms_of_a_rank) {
            refuse(fmt::format("rank {} uses more than {} communicators. Cut the trace with --iterations.",
                               model->ranks[player], grouped(scripting::most_comms_of_a_rank)));
        }
        log.set(at, call);
    }
}

/// Between one post and the next, each Wait takes the oldest request. A Waitall, or polls that no wait follows, take
/// all but the receives that are left for the Waits after them.
void Script::infer_completions(std::uint32_t player) {
    const CallLog& log = logs[player];
    std::deque<std::uint64_t> open;
    std::set<std::uint64_t> taken;
    const auto takes_one = [&](const CallName& name) {
        return name.sort == CallName::Sort::waits && name.brief() != "Waitall";
    };
    std::uint64_t inferred = 0;
    for (std::uint64_t at = 0; at < log.size; ++at) {
        const LoggedCall call = log[at];
        const CallName& name = name_of(call);
        if (call.is_request && call.completion == undefined32) {
            open.push_back(at);
        } else if (call.is_request) {
            taken.insert(at + call.completion);
        }
        const bool polls = name.sort == CallName::Sort::polls && !name.text.ends_with("probe");
        const bool is_taken = taken.erase(at) != 0 && takes_one(name);
        if (open.empty() || is_taken || (name.sort != CallName::Sort::waits && !polls)) {
            continue;
        }
        std::size_t singles = 0;
        bool waits_again = false;
        for (std::uint64_t next = at + 1; !takes_one(name) && next < log.size && !log[next].is_request; ++next) {
            singles += takes_one(name_of(log[next])) && !taken.contains(next) ? 1U : 0U;
            waits_again = waits_again || name_of(log[next]).sort == CallName::Sort::waits;
        }
        const auto complete = [&](std::uint64_t post) {
            LoggedCall posted = log[post];
            if (singles != 0 && posted.receives) {
                --singles;
                return false;
            }
            posted.completion = static_cast<std::uint32_t>(at - post);
            log.set(post, posted);
            ++inferred;
            return true;
        };
        if (takes_one(name)) {
            complete(open.front());
            open.pop_front();
        } else if (!polls || !waits_again) {
            std::erase_if(open, complete);
        }
    }
    for (const std::uint64_t post : open) {
        if (log[post].receives) {
            refuse(place(player, post) + " has no recorded completion, and no wait is left for it.");
        }
    }
    findings.count(Severity::notice, model->run_name, "requests without a recorded completion, given to the next wait",
                   inferred);
}

} // namespace froom::analysis::replay
