#include "model/error.hpp"
#include "model/time_text.hpp"
#include "operators/edits/dropping.hpp"
#include "operators/edits/inserting.hpp"
#include "operators/edits/record_kinds.hpp"
#include "operators/filter/filter_file.hpp"
#include "operators/filter/judge.hpp"
#include "operators/operators.hpp"

namespace froom::operators {
namespace filtering {
namespace {

RegionSet unwanted_regions(Context context, const Filter& step, const Definitions& definitions) {
    Findings& findings = context.findings;
    constexpr std::uint64_t largest_file = std::uint64_t{64} << 20U;
    Globs globs(step.drop_regions);
    std::optional<FilterFile> file;
    if (!step.file.empty()) {
        file.emplace(io::read_file(step.file, largest_file), step.file);
    }
    RegionSet unwanted;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        context.world.poll();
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
void shorten_contexts(const analysis::Survey& survey, Trace& trace, const RegionSet& unwanted) {
    if (unwanted.empty() || !survey.world.any(trace.definitions.calling_contexts.size() != 0)) {
        return;
    }
    edit_events(trace, [tree = survey.contexts, unwanted](Event& event) {
        if (!event.has(Field::unwind_distance)) {
            return;
        }
        const auto is_gone = [&](std::uint64_t id) { return unwanted.has(tree.region(id)); };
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
    bypass(trace.definitions.calling_contexts, unwanted);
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

void apply_step(const Filter& step, Chain& chain) {
    using namespace filtering;
    const Context context = chain.context;
    Trace& trace = chain.trace();
    parallel::World& world = context.world;
    Definitions& definitions = trace.definitions;
    const RecordKinds kinds = parse_record_kinds(step.drop_records);
    const Wide least = -rescale(-Wide{least_duration(step)}, nanoseconds_per_second, definitions.clock.rate);
    const Criteria criteria{
        world.broadcast(world.is_root() ? unwanted_regions(context, step, definitions) : RegionSet()), kinds.events,
        static_cast<Ticks>(std::min<Wide>(least, undefined64))};

    analysis::Survey survey(world, trace);
    if (kinds.events.has(EventType::ThreadTaskSwitch)) {
        split_task_calls(survey, trace, [](const analysis::TaskPause& pause) { return !pause.nested; });
    }
    shorten_contexts(survey, trace, criteria.regions);
    bypass(definitions.callpaths, criteria.regions);
    drop_from_definitions(kinds, definitions);
    if (kinds.attributes) {
        edit_events(trace, [](Event& event) { event.attributes.clear(); });
    }

    auto marks = std::make_shared<Marks>(world);
    Judged judged = judge(survey, criteria, *marks);
    correct_completeness(world, judged.lost, trace.anchor);
    drop_marked(world, trace, std::move(marks), "events dropped by the filter");
    chain.cleanup.events_changed(Sweep::most, std::move(judged.usage));
}

} // namespace froom::operators
