#include "operators/connect/offsets.hpp"

#include "model/error.hpp"
#include "operators/apply.hpp"
#include "operators/connect/endpoints.hpp"

namespace froom::operators {
namespace connecting {
namespace {

/// Places each input by the first neighbour from which a breadth-first walk reaches it. Returns where each walk began.
std::vector<std::size_t> place_by_neighbours(const Leads& leads, std::vector<Wide>& moves) {
    std::vector<std::map<std::size_t, Wide>> distances(moves.size());
    for (const auto& [inputs, lead] : leads) {
        const auto [sender, receiver] = inputs;
        const auto back = leads.find({receiver, sender});
        const Wide distance = back == leads.end() ? lead : (lead - back->second) / 2;
        distances[sender][receiver] = distance;
        distances[receiver][sender] = -distance;
    }
    std::vector<std::size_t> origins(moves.size(), moves.size());
    for (std::size_t origin = 0; origin < moves.size(); ++origin) {
        std::vector<std::size_t> reached;
        if (origins[origin] == moves.size()) {
            origins[reached.emplace_back(origin)] = origin;
        }
        for (std::size_t at = 0; at < reached.size(); ++at) {
            for (const auto& [neighbour, distance] : distances[reached[at]]) {
                if (origins[neighbour] == moves.size()) {
                    moves[neighbour] = moves[reached[at]] + distance;
                    origins[reached.emplace_back(neighbour)] = origin;
                }
            }
        }
    }
    return origins;
}

/// Bellman-Ford: moves receivers later until all leads hold. Nothing if they contradict each other.
std::optional<std::vector<Wide>> relaxed(const Leads& leads, std::vector<Wide> moves) {
    for (std::size_t round = 0; round <= moves.size(); ++round) {
        bool moved = false;
        for (const auto& [inputs, lead] : leads) {
            if (moves[inputs.second] < moves[inputs.first] + lead) {
                moves[inputs.second] = moves[inputs.first] + lead;
                moved = true;
            }
        }
        if (!moved) {
            return moves;
        }
    }
    return std::nullopt;
}

void demand(Leads& leads, std::pair<std::size_t, std::size_t> inputs, Wide lead) {
    Wide& known = leads.try_emplace(inputs, lead).first->second;
    known = std::max(known, lead);
}

/// The ascending times of one key's sends, or receives, by input.
using TimesByInput = std::map<std::size_t, std::vector<Ticks>>;

/// Times of different inputs cannot be compared yet. So a key counts only where an input's receives can stem from just
/// one other input, and are as many as its sends.
void learn_from_key(const TimesByInput& sends, const TimesByInput& receives, Leads& leads) {
    for (const auto& [receiver, arrivals] : receives) {
        if (sends.size() - sends.count(receiver) != 1) {
            continue;
        }
        const auto& [sender, departures] = sends.begin()->first != receiver ? *sends.begin() : *sends.rbegin();
        for (std::size_t at = 0; departures.size() == arrivals.size() && at < arrivals.size(); ++at) {
            demand(leads, {sender, receiver}, Wide{departures[at]} - arrivals[at]);
        }
    }
}

void learn_from_step(parallel::World& world, const Connect& step, const Trace& trace, Leads& leads) {
    Findings said_later;
    parallel::Shuffle<Endpoint> endpoints(world);
    analysis::Survey survey(world, trace);
    find_endpoints({world, said_later}, step, survey, endpoints);
    for (auto endpoint = endpoints.next(); endpoint; world.poll()) {
        TimesByInput sends;
        TimesByInput receives;
        for (const Value key = endpoint->key; endpoint && endpoint->key == key; endpoint = endpoints.next()) {
            (endpoint->receives ? receives : sends)[index_of(endpoint->input)].push_back(endpoint->time);
        }
        learn_from_key(sends, receives, leads);
    }
}

void report_doubts(const Leads& leads, const Offsets& offsets, const Trace& trace, Findings& findings) {
    std::vector<bool> talks(trace.labels.size());
    for (const auto& [inputs, lead] : leads) {
        talks[inputs.first] = talks[inputs.second] = true;
    }
    for (std::size_t input = 0; input < talks.size() && talks.size() > 1; ++input) {
        if (!talks[input]) {
            findings.note(Severity::warning, trace.labels[input],
                          "no keyed message ties it to another input, so it is aligned at its start");
        }
    }
    if (!offsets.consistent) {
        findings.note(Severity::warning, "",
                      "no offsets let all keyed messages flow forward; the clocks may drift, or keys may repeat");
    }
}

} // namespace

Offsets solve_offsets(const Leads& leads, std::size_t inputs) {
    std::vector<Wide> placed(inputs);
    const std::vector<std::size_t> origins = place_by_neighbours(leads, placed);
    const auto moves = relaxed(leads, placed);
    if (!moves) {
        return {placed, false};
    }
    Offsets offsets;
    for (std::size_t input = 0; input < inputs; ++input) {
        offsets.moves.push_back((*moves)[input] - (*moves)[origins[input]]);
    }
    return offsets;
}

} // namespace connecting

std::vector<std::int64_t> fit_offsets(Context context, const std::vector<Step>& steps, const Trace& trace) {
    using namespace connecting;
    Leads leads;
    bool keyed = false;
    for (const Step& step : steps) {
        if (const auto* connect = std::get_if<Connect>(&step); connect != nullptr && !connect->key.empty()) {
            keyed = true;
            learn_from_step(context.world, *connect, trace, leads);
        }
    }
    if (!keyed) {
        fail<UsageError>("--align messages needs to know which calls belong together.\n"
                         "  Add --connect SEND_REGION=RECV_REGION and --connect-key ATTRIBUTE.");
    }
    leads = context.world.reduce(std::move(leads), [](Leads& into, const Leads& next) {
        for (const auto& [inputs, lead] : next) {
            demand(into, inputs, lead);
        }
    });
    std::vector<std::int64_t> moves;
    if (context.world.is_root()) {
        const Offsets offsets = solve_offsets(leads, trace.labels.size());
        report_doubts(leads, offsets, trace, context.findings);
        using Limits = std::numeric_limits<std::int64_t>;
        for (const Wide move : offsets.moves) {
            moves.push_back(static_cast<std::int64_t>(std::clamp<Wide>(move, Limits::min(), Limits::max())));
        }
    }
    return context.world.broadcast(std::move(moves));
}

} // namespace froom::operators
