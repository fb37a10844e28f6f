#include "analysis/replay/rehearsal.hpp"

#include "analysis/replay/collectives.hpp"
#include "model/error.hpp"

#include <climits>
#include <deque>
#include <list>
#include <numeric>

namespace froom::analysis::replay {
namespace rehearsing {
namespace {

/// An outermost loop and its iteration.
using Round = std::pair<std::size_t, std::uint64_t>;
constexpr Round no_round{undefined64, 0};

enum class Half : std::uint8_t { send, receive, collective };

struct Cue {
    std::uint32_t player = 0;
    std::uint64_t call = 0;
    Round round;
};

/// The communicator, the sender's rank in it, and the tag.
using Channel = std::array<std::uint32_t, 3>;
/// What waits for its partner: only sends, or only receives.
struct Queue {
    Half half{};
    std::list<Cue> cues;
};

struct Player {
    std::uint64_t at = 0;
    bool has_begun = false;
    bool is_listed = false;
    /// The outermost node that it is in, and the call at which that or its iteration ends.
    std::size_t next_node = 0;
    Round round = no_round;
    std::uint64_t round_end = 0;

    std::set<std::pair<std::uint64_t, Half>> unpaired;
    /// By the call that completes them.
    std::multimap<std::uint64_t, Cue> requests;
    std::map<Channel, Queue> inbox;
    std::map<std::uint32_t, std::uint64_t> collectives;

    std::deque<Cue> unnamed;
    /// The channels on which it has received by name since the first of those.
    std::set<Channel> overtaken;
    /// How many more receives it posts than it is sent messages. Those are from MPI_PROC_NULL.
    std::int64_t surplus = 0;
};

/// Sends and collectives are taken to wait for their partners for as long as anyone can go on. So the ranks keep in
/// step, and few messages are in flight.
class Rehearsal {
public:
    Rehearsal(parallel::World& world, Script& script) : world_(world), script_(script), players_(script.logs.size()) {
        result_.counts.push_back(0);
        for (std::uint32_t self = 0; self < players_.size(); ++self) {
            wake(self);
            for (std::uint64_t at = 0; at < script.logs[self].size; ++at) {
                const LoggedCall call = script.logs[self][at];
                players_[self].surplus += call.receives ? 1 : 0;
                if (call.sends) {
                    --players_[script.comms[call.comm].player(self, call.to)].surplus;
                }
            }
        }
    }

    Rehearsed run() && {
        do {
            for (; !awake_.empty(); awake_.pop_front()) {
                players_[awake_.front()].is_listed = false;
                play(awake_.front());
            }
        } while (for_all(&Rehearsal::name_all) || for_all(&Rehearsal::name_some) || for_all(&Rehearsal::buffer_sends) ||
                 for_all(&Rehearsal::leave_collective));
        check_end();
        const std::string& run = script_.model->run_name;
        script_.findings.count(Severity::notice, run,
                               "receives without a recorded sender, given that of the waiting message", named_);
        script_.findings.count(Severity::notice, run,
                               "receives that no message is left for, taken to be from MPI_PROC_NULL", voided_);
        script_.findings.count(Severity::notice, run,
                               "operations like Alltoallv, whose recorded sums are spread over the pairs of ranks",
                               spread_);
        return std::move(result_);
    }

private:
    bool for_all(bool (Rehearsal::*help)(std::uint32_t)) {
        bool any = false;
        for (std::uint32_t self = 0; self < players_.size(); ++self) {
            any = (players_[self].at < script_.logs[self].size && (this->*help)(self)) || any;
        }
        return any;
    }

    void wake(std::uint32_t self) {
        if (!std::exchange(players_[self].is_listed, true)) {
            awake_.push_back(self);
        }
    }

    void settle(const Cue& cue, Half half) {
        players_[cue.player].unpaired.erase({cue.call, half});
        wake(cue.player);
    }

    void tie(const Round& one, const Round& other) {
        if (one != other) {
            result_.entangled.insert({one.first, other.first});
        }
    }

    /// What keeps a player in its current call.
    [[nodiscard]] std::vector<std::pair<std::uint64_t, Half>> obstacles(std::uint32_t self) const {
        const Player& player = players_[self];
        std::vector<std::pair<std::uint64_t, Half>> found;
        const auto add = [&](std::uint64_t call) {
            found.insert(found.end(), player.unpaired.lower_bound({call, Half::send}),
                         player.unpaired.lower_bound({call + 1, Half::send}));
        };
        if (!script_.logs[self][player.at].is_request) {
            add(player.at);
        }
        for (auto [request, end] = player.requests.equal_range(player.at); request != end; ++request) {
            add(request->second.call);
        }
        return found;
    }

    void play(std::uint32_t self) {
        Player& player = players_[self];
        for (; player.at < script_.logs[self].size; ++player.at) {
            if (!std::exchange(player.has_begun, true)) {
                follow_rounds(self);
                begin({self, player.at, player.round});
            }
            if (!obstacles(self).empty()) {
                return;
            }
            while (const auto request = player.requests.extract(player.at)) {
                tie(request.mapped().round, player.round);
            }
            player.has_begun = false;
            world_.step();
        }
    }

    void follow_rounds(std::uint32_t self) {
        Player& player = players_[self];
        const loops::Nodes& nodes = script_.model->nodes;
        const std::uint32_t rank = script_.model->ranks[self];
        while (player.at == player.round_end) {
            auto& [loop, iteration] = player.round;
            if (player.round != no_round && iteration + 1 < nodes[loop].use_of(rank)->count) {
                ++iteration;
            } else {
                const Node& node = nodes.at(player.next_node++);
                const bool is_loop = node.kind == Node::Kind::loop && node.use_of(rank) != nullptr;
                player.round = is_loop ? Round(player.next_node - 1, 0) : no_round;
            }
            player.round_end += player.round == no_round ? loops::calls_in({&nodes[player.next_node - 1], 1}, rank)
                                                         : calls_in(nodes[loop].body, rank, iteration);
        }
    }

    void begin(const Cue& cue) {
        Player& player = players_[cue.player];
        const LoggedCall call = script_.logs[cue.player][cue.call];
        if (call.is_request && call.completion != undefined32) {
            player.requests.emplace(cue.call + call.completion, cue);
        }
        if (call.sends) {
            require_countable(call.sent, cue);
            const Script::Communicator& comm = script_.comms[call.comm];
            offer(comm.player(cue.player, call.to), {call.comm, comm.rank(cue.player), call.send_tag}, Half::send, cue);
        }
        if (Script::is_unnamed(call)) {
            player.unpaired.emplace(cue.call, Half::receive);
            player.unnamed.push_back(cue);
        } else if (call.receives) {
            const Channel channel{call.comm, call.from, call.receive_tag};
            if (!player.unnamed.empty()) {
                player.overtaken.insert(channel);
            }
            offer(cue.player, channel, Half::receive, cue);
        }
        if (call.is_collective) {
            join(cue, call);
        }
    }

    void require_countable(std::uint64_t bytes, const Cue& cue) const {
        if (bytes > INT_MAX) {
            refuse(script_.place(cue.player, cue.call) + " moves more than 2 GiB, which MPI-3 cannot count in bytes.");
        }
    }

    void offer(std::uint32_t receiver, const Channel& channel, Half half, const Cue& cue) {
        players_[cue.player].unpaired.emplace(cue.call, half);
        auto& inbox = players_[receiver].inbox;
        Queue& queue = inbox.try_emplace(channel, Queue{half}).first->second;
        if (queue.half == half) {
            queue.cues.push_back(cue);
            return;
        }
        const Cue send = half == Half::send ? cue : queue.cues.front();
        const Cue receive = half == Half::send ? queue.cues.front() : cue;
        queue.cues.pop_front();
        if (queue.cues.empty()) {
            inbox.erase(channel);
        }
        LoggedCall call = script_.logs[receiver][receive.call];
        call.received = script_.logs[send.player][send.call].sent;
        script_.logs[receiver].set(receive.call, call);
        tie(send.round, receive.round);
        settle(send, Half::send);
        settle(receive, Half::receive);
    }

    void join(const Cue& cue, const LoggedCall& call) {
        Player& player = players_[cue.player];
        const Script::Communicator& comm = script_.comms[call.comm];
        const std::pair key(call.comm, comm.players.empty() ? undefined64 : player.collectives[call.comm]++);
        std::vector<Cue>& cues = instances_[key];
        player.unpaired.emplace(cue.call, Half::collective);
        cues.push_back(cue);
        if (cues.size() < comm.size()) {
            return;
        }
        std::vector<Payload> members(comm.size());
        for (const Cue& other : cues) {
            const LoggedCall part = script_.logs[other.player][other.call];
            if (part.op != call.op || part.is_request != call.is_request ||
                (has_root(call.op) && (part.to != call.to || part.to == undefined32))) {
                refuse(fmt::format("{} and {} are one collective operation by their order, but differ.",
                                   script_.place(other.player, other.call), script_.place(cue.player, cue.call)));
            }
            members[comm.rank(other.player)] = {part.sent, part.received};
        }
        const auto arguments = arguments_of(call.op, call.to, members, script_.vocabulary.is_eztrace);
        if (arguments.empty()) {
            refuse(script_.place(cue.player, cue.call) +
                   " is part of an operation that sends more or less than it receives.");
        }
        spread_ += arguments[0].counts.size() > comm.size() ? 1U : 0U;
        for (const Cue& other : cues) {
            store(other, arguments[comm.rank(other.player)], comm.size());
            tie(other.round, cue.round);
            settle(other, Half::collective);
        }
        instances_.erase(key);
    }

    void store(const Cue& cue, const CollectiveArguments& arguments, std::size_t members) {
        const std::span counts(arguments.counts);
        require_countable(arguments.bytes, cue);
        for (const auto half :
             {counts.first(std::min(members, counts.size())), counts.last(std::min(members, counts.size()))}) {
            require_countable(std::accumulate(half.begin(), half.end(), std::uint64_t{0}), cue);
        }
        LoggedCall call = script_.logs[cue.player][cue.call];
        call.sent = arguments.bytes;
        call.received = counts.empty() ? 0 : result_.counts.size();
        script_.logs[cue.player].set(cue.call, call);
        if (!counts.empty()) {
            result_.counts.push_back(counts.size());
            std::for_each(counts.begin(), counts.end(), [&](std::uint64_t count) { result_.counts.push_back(count); });
        }
    }

    /// By sender, and then in the order of their sending.
    [[nodiscard]] std::vector<std::pair<Cue, Channel>> waiting_messages(std::uint32_t self) const {
        std::vector<std::pair<Cue, Channel>> messages;
        for (const auto& [channel, queue] : players_[self].inbox) {
            for (const Cue& cue : queue.half == Half::send ? queue.cues : std::list<Cue>()) {
                messages.emplace_back(cue, channel);
            }
        }
        std::sort(messages.begin(), messages.end(), [](const auto& a, const auto& b) {
            return std::tie(a.first.player, a.first.call) < std::tie(b.first.player, b.first.call);
        });
        return messages;
    }

    void name_next(std::uint32_t self, const std::optional<Channel>& channel) {
        Player& player = players_[self];
        const Cue cue = player.unnamed.front();
        player.unnamed.pop_front();
        LoggedCall call = script_.logs[self][cue.call];
        if (channel && player.overtaken.contains(*channel)) {
            refuse(script_.place(self, cue.call) +
                   " has no recorded sender, and could take the message of a later receive.");
        }
        if (player.unnamed.empty()) {
            player.overtaken.clear();
        }
        call.receives = channel.has_value();
        std::tie(call.comm, call.from, call.receive_tag) = std::tuple_cat(channel.value_or(Channel{undefined32}));
        script_.logs[self].set(cue.call, call);
        if (channel) {
            offer(self, *channel, Half::receive, cue);
            ++named_;
        } else {
            settle(cue, Half::receive);
            --player.surplus;
            ++voided_;
        }
    }

    /// As many messages wait as there are receives, so each takes one.
    bool name_all(std::uint32_t self) {
        const std::size_t receives = players_[self].unnamed.size();
        const auto messages = receives == 0 ? std::vector<std::pair<Cue, Channel>>() : waiting_messages(self);
        if (receives == 0 || messages.size() != receives) {
            return false;
        }
        for (const auto& [cue, channel] : messages) {
            name_next(self, channel);
        }
        return true;
    }

    /// The messages are all that it gets, or come from one sender and so in order.
    bool name_some(std::uint32_t self) {
        Player& player = players_[self];
        const auto messages = player.unnamed.empty() ? std::vector<std::pair<Cue, Channel>>() : waiting_messages(self);
        const auto lacking =
            static_cast<std::int64_t>(player.unnamed.size()) - static_cast<std::int64_t>(messages.size());
        const bool lacks_rightly =
            lacking > 0 && lacking <= player.surplus && (!messages.empty() || !anyone_has_messages());
        if (!lacks_rightly && (messages.empty() || messages.front().first.player != messages.back().first.player)) {
            return false;
        }
        for (auto message = messages.begin(); message != messages.end() && !player.unnamed.empty(); ++message) {
            name_next(self, message->second);
        }
        while (lacks_rightly && !player.unnamed.empty()) {
            name_next(self, std::nullopt);
        }
        return true;
    }

    [[nodiscard]] bool anyone_has_messages() const {
        return !awake_.empty() || std::any_of(players_.begin(), players_.end(), [](const Player& one) {
            return !one.inbox.empty() && !one.unnamed.empty();
        });
    }

    bool release(std::uint32_t self, const std::function<bool(const LoggedCall&, Half)>& may_go) {
        bool any = false;
        for (const auto& [call, half] : obstacles(self)) {
            if (may_go(script_.logs[self][call], half)) {
                settle({self, call}, half);
                any = true;
            }
        }
        return any;
    }

    bool buffer_sends(std::uint32_t self) {
        return release(self, [](const LoggedCall&, Half half) { return half == Half::send; });
    }

    bool leave_collective(std::uint32_t self) {
        return release(self, [](const LoggedCall& call, Half half) {
            return half == Half::collective && (has_root(call.op) || is_scan(call.op));
        });
    }

    void check_end() const {
        for (std::uint32_t self = 0; self < players_.size(); ++self) {
            if (const Player& player = players_[self]; !player.unnamed.empty() && !player.inbox.empty()) {
                refuse(script_.place(self, player.unnamed.front().call) +
                       " has no recorded sender, and the sends leave open which it is. "
                       "Record the run with a tracer that records completions, such as Score-P.");
            }
        }
        for (const Half half : {Half::receive, Half::collective}) {
            for (std::uint32_t self = 0; self < players_.size(); ++self) {
                for (const auto& [call, unpaired] : players_[self].unpaired) {
                    if (unpaired == half) {
                        refuse(script_.place(self, call) +
                               (half == Half::receive ? " waits for a message that the trace does not send before."
                                                      : " waits for ranks that do not come to it in the trace."));
                    }
                }
            }
        }
        for (const Player& player : players_) {
            if (!player.inbox.empty()) {
                const Cue& send = player.inbox.begin()->second.cues.front();
                refuse(script_.place(send.player, send.call) + " sends a message that the trace never receives.");
            }
        }
        if (!instances_.empty()) {
            const Cue& part = instances_.begin()->second.front();
            refuse(script_.place(part.player, part.call) +
                   " is a collective operation that some members never call in the trace.");
        }
    }

    parallel::World& world_;
    Script& script_;
    std::vector<Player> players_;
    std::deque<std::uint32_t> awake_;
    /// By communicator and number.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Cue>> instances_;
    Rehearsed result_;
    std::uint64_t named_ = 0;
    std::uint64_t voided_ = 0;
    std::uint64_t spread_ = 0;
};

} // namespace
} // namespace rehearsing

Rehearsed rehearse(parallel::World& world, Script& script) {
    return rehearsing::Rehearsal(world, script).run();
}

} // namespace froom::analysis::replay
