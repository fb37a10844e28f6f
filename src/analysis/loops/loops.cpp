#include "analysis/loops/loops.hpp"

#include "model/job_layout.hpp"

namespace froom::analysis::loops {
namespace modelling {
namespace {

std::vector<Actor> actors_of(const JobLayout& layout, bool with_devices) {
    std::vector<Actor> actors(layout.locations.size());
    std::vector<std::map<Ref<LocationGroup>, std::uint32_t>> processes(layout.runs.size());
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> threads;
    for (const bool masters : {true, false}) {
        for (std::size_t id = 0; id < actors.size(); ++id) {
            const Standing& standing = layout.locations[id];
            const bool has_calls = standing.role == LocationRole::thread || standing.role == LocationRole::worker ||
                                   (standing.role == LocationRole::stream && with_devices);
            if (standing.is_master != masters || !has_calls ||
                (!standing.has_rank() && layout.runs[standing.run].ranks != 0)) {
                continue;
            }
            auto& numbers = processes[standing.run];
            const std::uint32_t rank = standing.has_rank()
                                           ? standing.rank
                                           : numbers.try_emplace(standing.process, numbers.size()).first->second;
            actors[id] = {standing.run, threads[{standing.run, rank}]++, rank};
        }
    }
    return actors;
}

/// For each of the first `runs` runs.
std::vector<std::array<std::uint32_t, 3>> three_ranks(const std::vector<Actor>& actors, std::size_t runs) {
    std::vector<std::vector<std::uint32_t>> by_run(runs);
    for (const Actor& actor : actors) {
        if (actor.run < runs && actor.rank != undefined32 && actor.thread == 0) {
            by_run[actor.run].push_back(actor.rank);
        }
    }
    std::vector<std::array<std::uint32_t, 3>> chosen;
    for (std::vector<std::uint32_t>& ranks : by_run) {
        ranks.resize(std::max<std::size_t>(ranks.size(), 1));
        std::sort(ranks.begin(), ranks.end());
        chosen.push_back({ranks.front(), ranks[ranks.size() / 2], ranks.back()});
    }
    return chosen;
}

/// The nests of one thread of a run's ranks, by their shape.
struct Classes {
    std::map<Bytes, Nodes> nests;
    std::vector<std::uint32_t> ranks;
    Ticks time = 0;
    FROOM_FIELDS(nests, ranks, time)

    void add(const Bytes& shape, Nodes&& nest) {
        if (Nodes& known = nests[shape]; known.empty()) {
            known = std::move(nest);
        } else {
            add_alike(known, std::move(nest));
        }
    }
};
using ClassesByThread = std::map<std::pair<std::uint32_t, std::uint32_t>, Classes>;

void merge_classes(ClassesByThread& all, ClassesByThread&& others) {
    for (auto& [thread, other] : others) {
        Classes& classes = all[thread];
        classes.ranks.insert(classes.ranks.end(), other.ranks.begin(), other.ranks.end());
        classes.time += other.time;
        for (auto& [shape, nest] : other.nests) {
            classes.add(shape, std::move(nest));
        }
    }
}

/// A loop's time without each rank's slowest iteration: the first call of a loop often waits for the start of the run.
Ticks weight_of(const Node& node) {
    return node.kind == Node::Kind::loop ? node.statistics.time - node.statistics.all_slowest + 1 : 0;
}

} // namespace
} // namespace modelling

Loops::Loops(Context context, Survey& survey, const std::vector<std::string>& regions, Ranks ranks)
    : communicators(Communicators::share(context.world, survey.trace)), context_(context) {
    parallel::World& world = context.world;
    const Trace& trace = survey.trace;
    JobLayout layout;
    if (world.is_root()) {
        layout = JobLayout(trace.definitions, trace.labels);
        vocabulary = Vocabulary(trace.definitions, regions, context.findings);
    }
    vocabulary = world.broadcast(std::move(vocabulary));
    std::vector<Actor> actors = modelling::actors_of(layout, !regions.empty());
    const auto samples =
        world.broadcast(modelling::three_ranks(actors, ranks == Ranks::three ? layout.runs.size() : 0));
    actors_ = {world, std::move(actors)};

    CallLogger logger(survey, vocabulary, calls_, [&](Ref<Location> location) {
        const Actor& actor = actor_of(location);
        return actor.rank != undefined32 &&
               (ranks == Ranks::all ||
                std::count(samples[actor.run].begin(), samples[actor.run].end(), actor.rank) != 0);
    });
    read_findings = survey.read_flat({&logger});
    logs_ = std::move(logger.logs);
    fold();
    for (Model& model : models) {
        model.run_name = layout.runs.at(model.run).name;
    }
    choose_main_loops();
}

std::uint32_t Loops::peer_of(Ref<Location> location, std::uint32_t comm, std::uint32_t peer) const {
    const Ref<Location> other = communicators.peer(Ref<Comm>(comm), location, peer);
    return other.defined() ? actor_of(other).rank : Target::nobody;
}

void Loops::fold() {
    parallel::World& world = context_.world;
    io::ScratchArray<std::uint32_t> symbols;
    std::vector<Draft> drafts;
    // By run and number of steps. Times differ by rank, and the ranks must not read one loop in two ways.
    using Votes = std::map<std::pair<std::uint32_t, std::uint64_t>, std::int64_t>;
    Votes votes;
    for (const CallLog& log : logs_) {
        const Standpoint standpoint{std::bind_front(&Loops::peer_of, this, log.location), [&](std::uint32_t comm) {
                                        return communicators.membership(Ref<Comm>(comm), log.location);
                                    }};
        const Draft& draft = drafts.emplace_back(log, vocabulary, standpoint, symbols);
        if (draft.steps() != 0) {
            votes[{actor_of(log.location).run, draft.steps()}] += draft.steps_are_even() ? 1 : -1;
        }
        world.poll();
    }
    votes = world.all_reduce(std::move(votes), [](Votes& all, const Votes& next) {
        for (const auto& [steps, count] : next) {
            all[steps] += count;
        }
    });

    modelling::ClassesByThread all;
    for (std::size_t at = 0; at < logs_.size(); ++at) {
        const Actor& actor = actor_of(logs_[at].location);
        const std::uint64_t steps = drafts[at].steps();
        nests_.push_back(drafts[at].finish(actor.rank, steps != 0 && votes.at({actor.run, steps}) >= 0));
        modelling::Classes& classes = all[{actor.run, actor.thread}];
        classes.ranks.push_back(actor.rank);
        classes.time += logs_[at].span.length();
        classes.add(shape_of(nests_.back()), Nodes(nests_.back()));
        world.poll();
    }
    for (auto& [thread, classes] : world.reduce(std::move(all), modelling::merge_classes)) {
        std::vector<Nodes> nests;
        for (auto& [shape, nest] : classes.nests) {
            nests.push_back(std::move(nest));
        }
        std::sort(classes.ranks.begin(), classes.ranks.end());
        models.push_back(
            {thread.first, "", thread.second, std::move(classes.ranks), classes.time, align(std::move(nests))});
    }
}

void Loops::choose_main_loops() {
    using modelling::weight_of;
    std::map<std::uint32_t, std::pair<Model*, const Node*>> chosen;
    for (Model& model : models) {
        const Node& best = *std::max_element(model.nodes.begin(), model.nodes.end(),
                                             [](const Node& a, const Node& b) { return weight_of(a) < weight_of(b); });
        if (weight_of(best) == 0) {
            continue;
        }
        auto& [holder, loop] = chosen[model.run];
        // Helper threads follow the master's steps, if it has any to speak of.
        if (holder == nullptr || weight_of(best) / (holder->thread == 0 ? 2 : 1) > weight_of(*loop)) {
            holder = &model;
            loop = &best;
        }
    }
    for (const auto& [run, choice] : chosen) {
        const auto& [model, loop] = choice;
        model->main_loop = static_cast<std::size_t>(loop - model->nodes.data());
        for (const Use& use : loop->uses) {
            main_starts_[{run, model->thread, use.rank}] = calls_in({model->nodes.data(), *model->main_loop}, use.rank);
        }
    }
    main_starts_ = context_.world.broadcast(std::move(main_starts_));
}

void Loops::for_each_iteration(const std::function<void(const Iteration&)>& visit) const {
    for (std::size_t at = 0; at < logs_.size(); ++at) {
        const CallLog& log = logs_[at];
        const Actor& actor = actor_of(log.location);
        const auto start = main_starts_.find({actor.run, actor.thread, actor.rank});
        if (start == main_starts_.end()) {
            continue;
        }
        const Node* loop = nests_[at].data();
        for (std::uint64_t calls = 0; calls != start->second; ++loop) {
            calls += calls_in({loop, 1}, actor.rank);
        }
        loops::for_each_iteration(log, *loop, actor.rank, start->second, [&](const IterationSpan& span) {
            const LoggedCall first = log[span.first_call];
            visit({log.location, actor, span.number, span.start, span.end, first.position - first.gap_events,
                   log[span.end_call].position});
        });
    }
}

std::vector<FrequentPattern> Loops::frequent_patterns() const {
    PatternCounts counts;
    for (const CallLog& log : logs_) {
        counts.add(log);
        context_.world.poll();
    }
    return context_.world.reduce(std::move(counts), std::mem_fn(&PatternCounts::include)).most_frequent();
}

Matches Loops::find(const std::string& pattern, std::uint32_t differences) const {
    const auto sought = PatternSearch::parse(pattern, differences, vocabulary, context_.findings);
    Matches matches;
    for (const CallLog& log : logs_) {
        const Actor& actor = actor_of(log.location);
        const auto name = [&](std::uint64_t at) { return log[at].name; };
        PatternSearch::search(sought, differences, log.size, name, [&](const Occurrence& found) {
            ++matches.counts[{actor.run, actor.rank}];
            if (matches.first.size() < Matches::most_listed) {
                matches.first.push_back({log.location, actor, found.begin + 1, log[found.begin].entered,
                                         log[found.end - 1].left, found.differences});
            }
        });
        context_.world.poll();
    }
    return context_.world.reduce(std::move(matches), [](Matches& all, const Matches& next) {
        all.first.insert(all.first.end(), next.first.begin(), next.first.end());
        std::stable_sort(all.first.begin(), all.first.end(),
                         [](const Match& a, const Match& b) { return a.location < b.location; });
        all.first.resize(std::min(all.first.size(), Matches::most_listed));
        for (const auto& [rank, count] : next.counts) {
            all.counts[rank] += count;
        }
    });
}

} // namespace froom::analysis::loops
