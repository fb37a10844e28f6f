#include "model/error.hpp"
#include "model/time_text.hpp"
#include "operators/common/callees.hpp"
#include "operators/common/context_tree.hpp"
#include "operators/common/dropping.hpp"
#include "operators/common/metric_modes.hpp"
#include "operators/common/record_kinds.hpp"
#include "operators/filter/filter_file.hpp"
#include "operators/operators.hpp"

namespace froom::operators {
namespace filtering {
namespace {

struct Criteria {
    RegionSet regions;
    Callees callees;
    EventTypes types;
    /// Calls that are shorter go.
    Ticks least = 0;
    MetricModes metrics;
};

/// Judges the events of one location.
class Survey final : public EventSink {
public:
    Survey(const Criteria& criteria, Verdicts::Track track, Sightings& sightings, EventTypes& lost)
        : criteria_(criteria), track_(track), sightings_(sightings), lost_(lost) {}

    void put(Event& event) override {
        if (!metrics_.empty() && event.time != metrics_time_) {
            settle_metrics(false);
        }
        if (enters(event)) {
            enter(event);
        } else if (leaves(event)) {
            leave(event);
        } else {
            other(event);
        }
        ++position_;
    }

    void put_run(std::span<RegionEvent> run) override {
        while (!run.empty()) {
            std::size_t done = 0;
            if (metrics_.empty() && !criteria_.types.has(EventType::Enter)) {
                done = criteria_.least == 0 ? judge_by_region(run) : judge_by_duration(run);
                position_ += done;
            }
            if (done == 0) {
                EventSink::put_run(run.subspan(done++, 1));
            }
            run = run.subspan(done);
        }
    }

    std::uint64_t finish() {
        settle_metrics(false);
        for (const Frame& frame : calls_.open()) {
            keep(frame);
        }
        return position_;
    }

private:
    struct Frame {
        Ref<Region> region;
        Ticks time = 0;
        /// Of its first synchronous metric, and of its Enter.
        std::uint64_t first = 0;
        std::uint64_t position = 0;
    };

    /// A call that has ended.
    struct Ended {
        std::uint64_t first = 0;
        std::uint64_t enter = 0;
        std::uint64_t leave = 0;
    };

    // These two judge and use up the first events of a run, and return how many. They avoid branches on single events.

    std::size_t judge_by_region(std::span<RegionEvent> run) {
        constexpr std::size_t word = 64;
        run = run.first(std::min(run.size(), word - position_ % word));
        std::uint64_t going = 0;
        std::size_t kept = 0;
        for (std::size_t at = 0; at < run.size(); ++at) {
            const std::uint64_t goes = criteria_.regions.count(run[at].region);
            going |= goes << at;
            run[kept].region = run[at].region;
            kept += 1 - goes;
        }
        track_.drop_each(position_, going);
        sightings_.sure.add(run.first(kept));
        return run.size();
    }

    std::size_t judge_by_duration(std::span<RegionEvent> run) {
        const auto is_unwanted = [&](const RegionEvent& event) {
            return criteria_.regions.has(Ref<Region>(event.region));
        };
        if (!criteria_.regions.empty()) {
            if (is_unwanted(run.front())) {
                return judge_by_region(run.first(1));
            }
            run = {run.begin(), std::find_if(run.begin(), run.end(), is_unwanted)};
        }
        short_calls_.resize(std::max(short_calls_.size(), run.size() + 1));
        long_calls_.resize(short_calls_.size());
        Ended* short_end = short_calls_.data();
        std::uint32_t* long_end = long_calls_.data();
        const std::size_t done = calls_.follow_while_nested(
            run,
            [position = position_](const RegionEvent& event, std::size_t at) {
                return Frame{Ref<Region>(event.region), event.time, position + at, position + at};
            },
            [&, position = position_, least = criteria_.least](const RegionEvent& event, std::size_t at,
                                                               const Frame& innermost) {
                const unsigned ends = event.leaves();
                const unsigned is_short = event.time - innermost.time < least ? 1 : 0;
                *short_end = {innermost.first, innermost.position, position + at};
                short_end += ends & is_short;
                *long_end = event.region;
                long_end += ends & ~is_short;
            });
        std::for_each(short_calls_.data(), short_end, [&](const Ended& call) {
            drop_start(call.first, call.enter);
            track_.drop(call.leave);
        });
        std::for_each(long_calls_.data(), long_end,
                      [&](std::uint32_t region) { sightings_.sure.add(Kind::region, region); });
        return done;
    }

    void drop_start(std::uint64_t first, std::uint64_t enter) {
        for (std::uint64_t position = first; position <= enter; ++position) {
            track_.drop(position);
        }
    }

    [[nodiscard]] bool unwanted(const Event& event) const {
        return criteria_.types.has(event.type) || criteria_.regions.has(criteria_.callees(event));
    }

    /// A call without a Leave has no duration, and stays.
    void keep(const Frame& frame) { sightings_.sure.add(Kind::region, frame.region.id); }

    void enter(Event& event) {
        if (const bool goes = unwanted(event); goes || criteria_.least == 0) {
            judge(event, goes);
            return;
        }
        Frame& frame = calls_.enter(criteria_.callees(event));
        frame = {frame.region, event.time, position_ - metrics_.size(), position_};
        for (; !metrics_.empty(); metrics_.pop_back()) {
            sightings_.doubtful.add(Kind::metric, metrics_.back());
        }
        if (!analysis::Usage::is_plain_call(event)) {
            sightings_.doubtful.add(event);
        }
    }

    void leave(Event& event) {
        bool goes = unwanted(event);
        if (!goes && criteria_.least != 0) {
            const Frame* frame = calls_.leave(criteria_.callees(event), [&](const Frame& open) { keep(open); });
            if (frame != nullptr && event.time - frame->time < criteria_.least) {
                goes = true;
                drop_start(frame->first, frame->position);
            }
        }
        judge(event, goes);
    }

    [[gnu::noinline]] void other(Event& event) {
        const bool goes = criteria_.types.has(event.type);
        if (event.type == EventType::CallingContextSample) {
            judge(event, goes || unwanted(event));
        } else if (!goes && criteria_.metrics.is_synchronous(event)) {
            if (!event.attributes.empty()) {
                sightings_.doubtful.add(event);
            }
            metrics_.push_back(event[Field::metric]);
            metrics_time_ = event.time;
        } else {
            settle_metrics(false);
            judge(event, goes);
            if (goes) {
                lost_.add(event.type);
            }
        }
    }

    /// The verdict also holds for the synchronous metrics before the event.
    void judge(Event& event, bool goes) {
        if (!metrics_.empty()) {
            settle_metrics(goes);
        }
        if (goes) {
            track_.drop(position_);
        } else {
            sightings_.sure.add(event);
        }
    }

    [[gnu::noinline]] void settle_metrics(bool go) {
        for (std::uint64_t position = position_ - metrics_.size(); const std::uint64_t metric : metrics_) {
            if (go) {
                track_.drop(position++);
            } else {
                sightings_.sure.add(Kind::metric, metric);
            }
        }
        metrics_.clear();
    }

    const Criteria& criteria_;
    Verdicts::Track track_;
    Sightings& sightings_;
    EventTypes& lost_;
    CallStack<Frame> calls_;
    /// The synchronous metrics just before `position_`.
    std::vector<std::uint64_t> metrics_;
    Ticks metrics_time_ = 0;
    /// Room for the calls that end in one run; of the long ones, only the regions.
    std::vector<Ended> short_calls_;
    std::vector<std::uint32_t> long_calls_;
    std::uint64_t position_ = 0;
};

RegionSet unwanted_regions(const Filter& step, const Definitions& definitions, Findings& findings) {
    constexpr std::uint64_t largest_file = std::uint64_t{64} << 20U;
    Globs globs(step.drop_regions);
    std::optional<FilterFile> file;
    if (!step.file.empty()) {
        file.emplace(io::read_file(step.file, largest_file), step.file);
    }
    RegionSet unwanted;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        const Region& region = definitions.regions.rows[id];
        const std::string_view name = definitions.strings[region.name];
        const bool excluded =
            file && file->excludes(name, definitions.strings[region.canonical_name], definitions.strings[region.file]);
        if (excluded && (region.paradigm == OTF2_PARADIGM_MPI || region.paradigm == OTF2_PARADIGM_OPENMP)) {
            findings.note(Severity::notice, "",
                          step.file + " drops MPI or OpenMP regions, which Score-P itself never filters; the rule "
                                      "'INCLUDE MPI_* !$omp*' keeps them");
        }
        if (globs.match(name) || excluded) {
            unwanted.add(Ref<Region>(id));
        }
    }
    globs.warn_of_unmatched(findings, "--drop-regions", "region");
    if (file) {
        file->warn_of_unmatched(findings);
    }
    return unwanted;
}

/// Lets the children of unwanted nodes move up, in a table of calling contexts or call paths.
template <class Node>
void bypass(Table<Node>& nodes, const RegionSet& unwanted) {
    for (Node& node : nodes) {
        const Node* parent = nodes.find(node.parent);
        if (parent != nullptr && unwanted.has(parent->region)) {
            node.parent = parent->parent;
        }
    }
}

/// Takes the unwanted frames out of samples and unwind distances. A sample with no other frame stays unwanted.
void shorten_contexts(parallel::World& world, Trace& trace, const Criteria& criteria) {
    if (criteria.regions.empty() || !world.any(trace.definitions.calling_contexts.size() != 0)) {
        return;
    }
    edit_events(trace, [tree = world.broadcast(ContextTree(trace.definitions)), criteria](Event& event) {
        if (!event.has(Field::unwind_distance)) {
            return;
        }
        const auto is_gone = [&](std::uint64_t id) { return criteria.regions.has(criteria.callees.of_context(id)); };
        std::uint64_t& distance = event[Field::unwind_distance];
        std::uint64_t frame = event[Field::calling_context];
        for (std::uint64_t left = distance; left > 1 && frame != undefined32; --left, frame = tree.parent(frame)) {
            distance -= is_gone(frame) ? 1U : 0U;
        }
        if (event.type == EventType::CallingContextSample) {
            std::uint64_t& context = event[Field::calling_context];
            while (is_gone(context) && tree.parent(context) != undefined32) {
                context = tree.parent(context);
            }
        }
    });
    bypass(trace.definitions.calling_contexts, criteria.regions);
}

Nanoseconds least_duration(const Filter& step) {
    const Nanoseconds duration = step.min_duration.empty() ? 0 : parse_duration(step.min_duration);
    if (duration < 0) {
        fail<UsageError>("the least duration '{}' is negative.", step.min_duration);
    }
    return duration;
}

void drop_from_definitions(const RecordKinds& kinds, Definitions& definitions) {
    if (kinds.markers) {
        definitions.markers.rows.clear();
    }
    if (kinds.events.has(EventType::CommCreate)) {
        for (Comm& comm : definitions.comms) {
            comm.flags &= ~OTF2_CommFlag{OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS};
        }
    }
}

} // namespace
} // namespace filtering

void validate(const Filter& step) {
    filtering::least_duration(step);
    parse_record_kinds(step.drop_records);
}

void filter(Context context, const Filter& step, Trace& trace, Untidy& untidy) {
    using namespace filtering;
    parallel::World& world = context.world;
    Definitions& definitions = trace.definitions;
    const RecordKinds kinds = parse_record_kinds(step.drop_records);
    const Wide least = -rescale(-Wide{least_duration(step)}, nanoseconds_per_second, definitions.clock.rate);
    const Criteria criteria{
        world.broadcast(world.is_root() ? unwanted_regions(step, definitions, context.findings) : RegionSet()),
        world.broadcast(Callees(definitions)), kinds.events, static_cast<Ticks>(std::min<Wide>(least, undefined64)),
        world.broadcast(MetricModes(definitions))};

    shorten_contexts(world, trace, criteria);
    bypass(definitions.callpaths, criteria.regions);
    drop_from_definitions(kinds, definitions);
    if (kinds.attributes) {
        edit_events(trace, [](Event& event) { event.attributes.clear(); });
    }

    auto verdicts = std::make_shared<Verdicts>();
    Sightings sightings;
    EventTypes lost;
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        verdicts->add(stream.location, [&](Verdicts::Track track) {
            Survey survey(criteria, track, sightings, lost);
            stream.events->read(survey, pass);
            return survey.finish();
        });
    }
    correct_completeness(world, lost, trace.anchor);
    drop_condemned(world, trace, std::move(verdicts), "events dropped by the filter");
    untidy.events_changed(Sweep::most, std::move(sightings));
}

} // namespace froom::operators
