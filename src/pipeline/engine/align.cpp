#include "pipeline/engine/align.hpp"

#include "analysis/spans.hpp"
#include "model/error.hpp"
#include "model/listing.hpp"
#include "model/time_text.hpp"
#include "pipeline/engine/attach_metrics.hpp"

namespace froom::pipeline {
namespace {

/// What is said for the label, or else for the job's input.
const std::string& setting(const std::map<std::string, std::string>& by_label, const std::string& label,
                           const std::string& of_input) {
    const auto found = by_label.find(label);
    return found != by_label.end() ? found->second : of_input;
}

clock::InputTime as_asked(const Job& job, const Located& located, Clock clock) {
    const Input& input = job.inputs.at(located.entry);
    clock::InputTime time{.label = located.label, .clock = clock, .written = located.written};
    if (const std::string& origin = setting(job.origins, located.label, input.origin); !origin.empty()) {
        time.clock.realtime = parse_date(origin, job.timezone);
        time.has_origin = true;
    }
    if (const std::string& shift = setting(job.shifts, located.label, input.shift); !shift.empty()) {
        time.shift = parse_duration(shift);
    }
    return time;
}

/// Collective: by input, whether it counts its ticks from its own start. EZTrace does, and its mark is a host that
/// has the program's name as its name and as its class.
std::vector<std::uint8_t> clocks_from_own_start(parallel::World& world, const Opened& opened) {
    const Definitions& definitions = opened.trace.definitions;
    std::vector<std::uint8_t> marked(opened.inputs.size());
    for (const Location& location : definitions.locations) {
        const LocationGroup* group = definitions.location_groups.find(location.group);
        const SystemTreeNode* node = group == nullptr ? nullptr : definitions.nodes.find(group->node);
        if (node != nullptr && node->name == node->class_name && definitions.strings[node->name] != "node" &&
            opened.inputs[index_of(location.input)].clock.offset == 0) {
            marked[index_of(location.input)] = 1;
        }
    }
    return world.broadcast(std::move(marked));
}

/// Collective: looks up in the streams what the mode needs.
std::vector<clock::InputTime> with_times(parallel::World& world, const Trace& trace, const clock::Alignment& alignment,
                                         std::vector<clock::InputTime> times) {
    const auto store = [&](auto member, const std::vector<std::optional<Ticks>>& found) {
        for (std::size_t input = 0; input < times.size(); ++input) {
            times[input].*member = found[input];
        }
    };
    const bool is_known = std::any_of(times.begin(), times.end(), [](const auto& time) { return time.last; });
    const clock::Needs needs = is_known ? clock::Needs::nothing : clock::needs(alignment.mode, times);
    if (needs == clock::Needs::first) {
        store(&clock::InputTime::first, analysis::starts_by_input(world, trace));
    } else if (needs == clock::Needs::first_and_last) {
        Pass pass = world.pass();
        const auto extents = analysis::extents_by_input(world, trace, pass);
        for (std::size_t input = 0; input < times.size(); ++input) {
            if (const Span& span = extents[input].span; !span.empty()) {
                times[input].first = span.first;
                times[input].last = span.last;
            }
        }
    }
    if (alignment.mode == clock::Mode::region) {
        store(&clock::InputTime::landmark, analysis::first_leaves_by_input(world, trace, alignment.region));
    }
    return times;
}

std::vector<clock::InputTime> times_of_inputs(parallel::World& world, const Job& job, const Opened& opened) {
    const auto from_own_start = clocks_from_own_start(world, opened);
    const auto with_events =
        opened.inputs.size() == 1 ? std::vector<std::uint8_t>{1} : analysis::has_events_by_input(world, opened.trace);
    std::vector<clock::InputTime> times;
    for (const InputFacts& input : opened.inputs) {
        const std::size_t index = times.size();
        Located given = input.located;
        given.label = input.given_label.empty() ? given.label : input.given_label;
        clock::InputTime& time = times.emplace_back(as_asked(job, given, input.clock));
        time.counts_from_start = from_own_start[index] != 0;
        time.host = input.first_host;
        time.first_marker = input.first_marker;
        time.is_empty = with_events[index] == 0 && !input.first_marker;
    }
    return times;
}

} // namespace

void check_times(const Job& job, const std::vector<Located>& inputs, bool some_left_out) {
    if (!job.timezone.empty()) {
        static_cast<void>(TimeZone(job.timezone));
    }
    std::vector<std::string> labels;
    for (const Located& input : inputs) {
        as_asked(job, input, {});
        labels.emplace_back(input.label);
    }
    const std::vector<std::string> of_metrics = metric_labels(job, labels);
    labels.insert(labels.end(), of_metrics.begin(), of_metrics.end());
    std::sort(labels.begin(), labels.end());
    for (const auto* by_label : {&job.origins, &job.shifts}) {
        for (const auto& [label, value] : *by_label) {
            if (!some_left_out && !std::binary_search(labels.begin(), labels.end(), label)) {
                fail<UsageError>("{} names '{}', but no input has that label; there {}: {}.",
                                 by_label == &job.origins ? "--origin" : "--shift", label,
                                 labels.size() == 1 ? "is" : "are", listing(labels, 8));
            }
        }
    }
}

Aligned align_inputs(Context context, const Job& job, const Opened& opened) {
    std::vector<clock::InputTime> times = times_of_inputs(context.world, job, opened);
    const clock::Alignment asked = clock::Alignment::parse(job.align);
    if (asked.mode == clock::Mode::automatic) {
        times = with_times(context.world, opened.trace, asked, std::move(times));
    }
    const clock::Alignment alignment = clock::choose(asked, times, context.findings);
    times = with_times(context.world, opened.trace, alignment, std::move(times));

    if (alignment.mode == clock::Mode::messages) {
        auto unshifted = times;
        for (clock::InputTime& time : unshifted) {
            time.shift = 0;
        }
        const Trace overlaid = on_axis(opened.trace, clock::place(alignment, unshifted, context.findings));
        const auto nudges = operators::fit_offsets(context, job.steps, overlaid);
        for (std::size_t input = 0; input < times.size(); ++input) {
            times[input].nudge = nudges.at(input);
        }
    }
    return {alignment, clock::place(alignment, times, context.findings)};
}

Trace on_axis(Trace trace, const clock::TimeAxis& axis) {
    trace.definitions.clock = axis.clock;
    std::map<InputIndex, std::shared_ptr<const Translation>> moved;
    for (Stream& stream : trace.streams) {
        stream.events = stream.events->retranslated([&](const std::shared_ptr<const Translation>& before) {
            auto& shared = moved[stream.input];
            if (!shared) {
                Translation translation = *before;
                translation.time = axis.maps[index_of(stream.input)];
                shared = std::make_shared<const Translation>(std::move(translation));
            }
            return shared;
        });
    }
    for (Marker& marker : trace.definitions.markers) {
        const TimeMap& map = axis.maps[index_of(marker.input)];
        if (marker.time != undefined64 && map(marker.time) == undefined64) {
            fail("a marker of {} would lie beyond the range of a timestamp; choose a smaller --shift.",
                 trace.labels[index_of(marker.input)]);
        }
        const Ticks end = map(marker.time + std::min(marker.duration, undefined64 - marker.time));
        marker.time = map(marker.time);
        marker.duration = end - marker.time;
    }
    return trace;
}

} // namespace froom::pipeline
