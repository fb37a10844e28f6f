#include "pipeline/engine/attach_metrics.hpp"

#include "analysis/spans.hpp"
#include "io/unchanged.hpp"
#include "model/error.hpp"
#include "model/time_text.hpp"
#include "parallel/balance.hpp"
#include "sources/metrics/metric_source.hpp"
#include "sources/metrics/placement.hpp"
#include "sources/metrics/rank_matching.hpp"
#include "sources/metrics/readers.hpp"

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

namespace metrics = sources::metrics;

/// A file of metrics, on the rank that parsed it.
struct MetricFile {
    /// Its position in `Job::metrics`.
    std::size_t index;
    std::string label;
    metrics::Recording recording;
    /// What takes the time of a sample to the wall clock.
    Wide to_wall = 0;
};

/// The trace that the metrics join.
struct TracedTime {
    Clock clock;
    Span ticks;
    /// The wall-clock span of each input, if the clock has one.
    std::vector<Span> inputs;

    [[nodiscard]] Span wall_clock(const Span& span) const {
        const auto at = [&](Ticks time) {
            const Wide later = rescale(Wide{time} - clock.offset, clock.rate, nanoseconds_per_second);
            return static_cast<Ticks>(std::max<Wide>(clock.realtime.value_or(0) + later, 0));
        };
        return span.empty() ? span : Span{at(span.first), at(span.last)};
    }
};

TracedTime traced_time(parallel::World& world, const Trace& trace) {
    TracedTime traced{world.broadcast(trace.definitions.clock)};
    Pass pass = world.pass();
    for (const Extent& extent : analysis::extents_by_input(world, trace, pass)) {
        traced.ticks.include(extent.span);
        if (traced.clock.realtime) {
            traced.inputs.push_back(traced.wall_clock(extent.span));
        }
    }
    return traced;
}

Span on_wall_clock(const Span& span, Wide to_wall) {
    const auto at = [&](Ticks time) {
        return static_cast<Ticks>(std::clamp<Wide>(time + to_wall, 0, std::numeric_limits<Nanoseconds>::max()));
    };
    return span.empty() ? span : Span{at(span.first), at(span.last)};
}

/// Applies --origin and --shift.
void set_wall_clock(MetricFile& file, const Job& job) {
    const bool dated = file.recording.catalogue.timing == metrics::Timing::dated;
    if (const auto origin = job.origins.find(file.label); origin != job.origins.end()) {
        file.to_wall = Wide{parse_date(origin->second, job.timezone)} - (dated ? file.recording.span().first : 0);
        file.recording.catalogue.timing = metrics::Timing::dated;
    }
    if (const auto shift = job.shifts.find(file.label); shift != job.shifts.end()) {
        file.to_wall += parse_duration(shift->second);
    }
    for (metrics::Series& series : file.recording.catalogue.series) {
        series.life = on_wall_clock(series.life, file.to_wall);
    }
}

std::vector<MetricFile> read_own_files(Context context, const Job& job, const std::vector<std::string>& labels) {
    parallel::World& world = context.world;
    std::vector<std::uint64_t> sizes;
    for (std::size_t index = 0; world.is_root() && index < job.metrics.size(); ++index) {
        const std::string& path = job.metrics[index].path;
        if (sources::is_metric_folder(path)) {
            sizes.push_back(1);
            continue;
        }
        std::error_code unknown;
        if (const auto status = std::filesystem::status(path, unknown); exists(status) && !is_regular_file(status)) {
            fail<UsageError>("--metrics takes a file, but {} is {}.", path,
                             is_directory(status) ? "a folder; name each file in it"
                                                  : "a pipe or device; save it first");
        }
        sizes.push_back(io::File::open(path).size() + 1);
    }
    const std::vector<int> ranks = parallel::deal_in_order(world.broadcast(sizes), world.size());
    Pass pass{{}, [&](std::uint64_t) { world.poll(); }};
    std::vector<MetricFile> files;
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        if (ranks[index] != world.rank()) {
            continue;
        }
        const std::string& host = job.metrics[index].host;
        const sources::Request request{job.metrics[index].path, labels[index], job.timezone, job.sources, job.salvage};
        io::read_unchanged(request.path, [&] {
            files.push_back({index, labels[index], metrics::read_recording(request, host, pass)});
        });
        set_wall_clock(files.back(), job);
        const auto& series = files.back().recording.catalogue.series;
        if (!host.empty() && std::none_of(series.begin(), series.end(),
                                          [&](const metrics::Series& one) { return one.subject.host == host; })) {
            pass.findings.note(Severity::warning, labels[index], "the file names its own hosts, so HOST= is not used");
        }
    }
    context.findings.merge(pass.findings);
    return files;
}

/// With no events to join, the metrics set the clock.
void adopt_time_of_files(parallel::World& world, const std::vector<MetricFile>& files, TracedTime& traced) {
    Span span;
    bool dated = false;
    for (const MetricFile& file : files) {
        span.include(on_wall_clock(file.recording.span(), file.to_wall));
        dated = dated || file.recording.catalogue.timing == metrics::Timing::dated;
    }
    span = world.all_reduce(span, [](Span& into, const Span& next) { into.include(next); });
    traced.clock.offset = 0;
    traced.clock.realtime.reset();
    if (world.any(dated) && !span.empty()) {
        traced.clock.realtime = static_cast<Nanoseconds>(span.first);
    }
    traced.ticks = {0, undefined64};
    traced.inputs.clear();
}

void check_timing(const MetricFile& file, const Job& job, const TracedTime& traced, bool has_events) {
    const std::string& path = job.metrics[file.index].path;
    const bool dated = file.recording.catalogue.timing == metrics::Timing::dated;
    if (file.recording.catalogue.totals && has_events) {
        return;
    }
    if (has_events && !traced.clock.realtime) {
        fail("the trace has no wall-clock time, so the samples of {} cannot be placed on it.\n  Give each input's "
             "start with --origin LABEL=DATE, or take it from the anchor files with --align mtime.",
             path);
    }
    if (!dated && traced.clock.realtime) {
        fail("the times in {} have no date.\n  Give the wall-clock time of their zero with --origin {}=DATE.", path,
             file.label);
    }
}

void clip(MetricFile& file, const Span& wall, Findings& findings) {
    const Span before = on_wall_clock(file.recording.span(), file.to_wall);
    std::uint64_t kept = 0;
    std::uint64_t clipped = 0;
    for (std::size_t id = 0; id < file.recording.samples.size(); ++id) {
        metrics::Samples& samples = file.recording.samples[id];
        samples = samples.between(wall.first - file.to_wall, wall.last - file.to_wall);
        kept += samples.size();
        clipped += std::exchange(file.recording.catalogue.series[id].samples, samples.size()) - samples.size();
    }
    findings.count(Severity::notice, file.label, "metric values outside the trace's span, clipped", clipped);
    findings.count(Severity::notice, file.label, "metric values added", kept);
    if (kept == 0 && clipped != 0) {
        const auto date = [](Ticks time) { return format_date(static_cast<Nanoseconds>(time)); };
        findings.note(Severity::warning, file.label,
                      fmt::format("no sample lies within the trace ({} to {}); they run from {} to {}. Check "
                                  "--timezone and --origin",
                                  date(wall.first), date(wall.last), date(before.first), date(before.last)));
    }
}

/// On the root: where each series of each file is. One that clipping has emptied is nowhere.
std::vector<std::vector<metrics::Placement>> place_series(const std::vector<metrics::Catalogue>& files,
                                                          const TracedTime& traced, Trace& trace, Findings& findings) {
    const bool had_locations = trace.definitions.locations.size() != 0;
    const auto processes = metrics::match_ranks(trace.definitions, traced.inputs, files);
    metrics::Placer placer(trace.definitions, findings);
    std::vector<std::vector<metrics::Placement>> placements;
    for (std::size_t index = 0; index < files.size(); ++index) {
        const std::size_t input = trace.labels.size() - files.size() + index;
        const std::string& label = trace.labels[input];
        const metrics::Placer::File file{files[index], label, trace.labels.size() > 1 ? label + ": " : "",
                                         static_cast<InputIndex>(input)};
        placements.emplace_back(files[index].series.size());
        for (std::size_t id = 0; id < files[index].series.size(); ++id) {
            const metrics::Series& series = files[index].series[id];
            if (series.samples != 0 || !had_locations) {
                const auto process = processes[index][id];
                placements.back()[id] = placer.place(file, id, process);
                findings.count(Severity::notice, label,
                               process.defined()
                                   ? "metric series put on the process of their MPI rank"
                                   : "metric series of processes that are not surely ranks of the trace, kept apart",
                               had_locations && series.subject.rank ? 1 : 0);
            }
        }
    }
    return placements;
}

/// Collective: the placements for this rank's files.
std::vector<std::vector<metrics::Placement>> share_placements(Context context, const std::vector<MetricFile>& files,
                                                              const TracedTime& traced, Trace& trace) {
    std::vector<metrics::Catalogue> own;
    own.reserve(files.size());
    for (const MetricFile& file : files) {
        own.push_back(file.recording.catalogue);
    }
    const std::vector<std::size_t> counts = context.world.gather(own.size());
    const auto all = context.world.concatenate(std::move(own));
    std::vector<std::vector<std::vector<metrics::Placement>>> by_rank;
    if (context.world.is_root()) {
        const auto placements = place_series(all, traced, trace, context.findings);
        auto next = placements.begin();
        for (const std::size_t count : counts) {
            by_rank.emplace_back(next, next + static_cast<std::ptrdiff_t>(count));
            next += static_cast<std::ptrdiff_t>(count);
        }
    }
    return context.world.scatter(std::move(by_rank));
}

} // namespace

std::vector<std::string> metric_labels(const Job& job, const std::vector<std::string>& others) {
    std::set<std::string> taken(others.begin(), others.end());
    std::map<std::string, std::size_t> uses;
    std::vector<std::string> labels;
    for (const MetricInput& input : job.metrics) {
        std::filesystem::path name =
            std::filesystem::path(input.path.substr(0, input.path.find_last_not_of('/') + 1)).filename();
        name = name.extension() == ".gz" || name.extension() == ".zst" ? name.stem() : name;
        const std::string stem = name.stem();
        std::string label = stem;
        while (!taken.insert(label).second) {
            label = fmt::format("{}-{}", stem, ++uses[stem] + 1);
        }
        labels.push_back(label);
    }
    return labels;
}

void attach_metrics(Context context, const Job& job, Trace& trace) {
    TracedTime traced = traced_time(context.world, trace);
    const bool has_events = !traced.ticks.empty();
    const std::size_t first_input = trace.labels.size();
    const std::vector<std::string> labels = metric_labels(job, trace.labels);
    trace.labels.insert(trace.labels.end(), labels.begin(), labels.end());

    std::vector<MetricFile> files = read_own_files(context, job, labels);
    if (!has_events) {
        adopt_time_of_files(context.world, files, traced);
        trace.definitions.clock = traced.clock;
    }
    for (MetricFile& file : files) {
        check_timing(file, job, traced, has_events);
        if (has_events && !file.recording.catalogue.totals) {
            clip(file, traced.wall_clock(traced.ticks), context.findings);
        }
    }

    const auto placements = share_placements(context, files, traced, trace);
    for (std::size_t at = 0; at < files.size(); ++at) {
        const MetricFile& file = files[at];
        metrics::SampleClock clock{traced.clock.realtime.value_or(0) - file.to_wall, traced.clock.offset,
                                   traced.clock.rate, traced.ticks};
        if (has_events && file.recording.catalogue.totals) {
            clock.bounds.first = traced.ticks.last;
        }
        for (std::size_t id = 0; id < placements[at].size(); ++id) {
            if (placements[at][id].location.defined()) {
                trace.streams.push_back(stream_of(file.recording.samples[id], placements[at][id], clock,
                                                  static_cast<InputIndex>(first_input + file.index)));
            }
        }
    }
}

} // namespace froom::pipeline
