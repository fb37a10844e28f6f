#include "pipeline/engine/align.hpp"

#include "analysis/spans.hpp"
#include "model/error.hpp"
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
    }
    if (const std::string& shift = setting(job.shifts, located.label, input.shift); !shift.empty()) {
        time.shift = parse_duration(shift);
    }
    return time;
}

void survey(parallel::World& world, const Trace& trace, const clock::Alignment& alignment,
            std::vector<clock::InputTime>& times) {
    const auto store = [&](auto member, const std::vector<std::optional<Ticks>>& found) {
        for (std::size_t input = 0; input < times.size(); ++input) {
            times[input].*member = found[input];
        }
    };
    const clock::Needs needs = clock::needs(alignment.mode, times);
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
}

void set_axis(const clock::TimeAxis& axis, Opened& opened) {
    opened.trace.definitions.clock = axis.clock;
    for (const auto& [input, translation] : opened.translations) {
        translation->time = axis.maps[input];
    }
}

} // namespace

void check_times(const Job& job, const std::vector<Located>& inputs, bool some_left_out) {
    clock::Alignment::parse(job.align);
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
                std::string known;
                for (std::size_t at = 0; at < std::min<std::size_t>(labels.size(), 8); ++at) {
                    known.append(at == 0 ? "" : ", ").append(labels[at]);
                }
                fail<UsageError>("{} names '{}', but no input has that label; there {}: {}{}.",
                                 by_label == &job.origins ? "--origin" : "--shift", label,
                                 labels.size() == 1 ? "is" : "are", known, labels.size() > 8 ? " and more" : "");
            }
        }
    }
}

clock::Alignment align_inputs(Session& session, const Job& job, Opened& opened) {
    std::vector<clock::InputTime> times;
    for (const InputFacts& input : opened.inputs) {
        times.push_back(as_asked(job, input.located, input.clock));
        times.back().host = input.first_host;
        times.back().first_marker = input.first_marker;
    }
    clock::Alignment alignment = clock::choose(clock::Alignment::parse(job.align), times, session.findings);
    survey(session.world, opened.trace, alignment, times);

    if (alignment.mode == clock::Mode::messages) {
        auto unshifted = times;
        for (clock::InputTime& time : unshifted) {
            time.shift = 0;
        }
        set_axis(clock::place(alignment, unshifted, session.findings), opened);
        const auto nudges = operators::fit_offsets(session.context(), job.steps, opened.trace);
        for (std::size_t input = 0; input < times.size(); ++input) {
            times[input].nudge = nudges.at(input);
        }
    }
    const clock::TimeAxis axis = clock::place(alignment, times, session.findings);
    set_axis(axis, opened);
    for (Marker& marker : opened.trace.definitions.markers) {
        const TimeMap& map = axis.maps[index_of(marker.input)];
        const Ticks end = map(marker.time + std::min(marker.duration, undefined64 - marker.time));
        marker.time = map(marker.time);
        marker.duration = end - marker.time;
    }
    return alignment;
}

} // namespace froom::pipeline
