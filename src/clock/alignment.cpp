#include "clock/alignment.hpp"

#include "model/error.hpp"
#include "model/hosts.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"

#include <array>

namespace froom::clock {
namespace {

constexpr std::string_view region_prefix = "region:";
/// By Mode.
constexpr std::array<std::string_view, 7> mode_names{"auto",  "wall",        "raw",     "start",
                                                     "mtime", region_prefix, "messages"};

using Inputs = std::vector<InputTime>;

template <class Test>
bool all_inputs(const Inputs& inputs, Test test) {
    return std::all_of(inputs.begin(), inputs.end(), test);
}

bool is_shifted(const Inputs& inputs) {
    return !all_inputs(inputs, [](const InputTime& input) { return input.shift == 0; });
}

std::uint64_t highest_rate(const Inputs& inputs) {
    std::uint64_t rate = 1;
    for (const InputTime& input : inputs) {
        rate = std::max(rate, input.clock.rate);
    }
    return rate;
}

/// Rates within 0.1% are one clock, calibrated twice.
bool same_clock(std::uint64_t rate, std::uint64_t highest) {
    return highest - rate <= highest / 1000;
}

bool rates_agree(const Inputs& inputs) {
    const std::uint64_t highest = highest_rate(inputs);
    return all_inputs(inputs, [&](const InputTime& input) { return same_clock(input.clock.rate, highest); });
}

bool on_one_host(const Inputs& inputs) {
    const auto fullest = std::max_element(inputs.begin(), inputs.end(), [](const InputTime& a, const InputTime& b) {
        return a.host.size() < b.host.size();
    });
    return all_inputs(inputs, [&](const InputTime& input) {
        return !input.counts_from_start && !input.host.empty() && same_host(input.host, fullest->host);
    });
}

/// Those with a say, or all if none has one.
Inputs with_a_say(Inputs inputs) {
    if (!all_inputs(inputs, [](const InputTime& input) { return input.is_empty; })) {
        std::erase_if(inputs, [](const InputTime& input) { return input.is_empty; });
    }
    return inputs;
}

bool only_file_times_can_order(const Inputs& inputs) {
    return inputs.size() > 1 &&
           all_inputs(inputs, [](const InputTime& input) { return input.counts_from_start && !input.has_origin; });
}

/// Whether each run began after the one before it was written. Copies have the times of the copying, and then seem to
/// overlap. A run takes longer to launch than `least_pause`, and a short one no longer than that to copy.
bool file_times_show_a_sequence(Inputs inputs) {
    constexpr Wide least_pause = 20'000'000;
    std::sort(inputs.begin(), inputs.end(),
              [](const InputTime& a, const InputTime& b) { return a.written < b.written; });
    return inputs.end() ==
           std::adjacent_find(inputs.begin(), inputs.end(), [](const InputTime& before, const InputTime& next) {
               const Wide duration = rescale(next.last.value_or(0), next.clock.rate, nanoseconds_per_second);
               return next.written - duration < before.written + least_pause;
           });
}

/// An origin is the time of the global offset, which some tools leave at 0.
void note_distant_origin(const InputTime& input, Findings& findings) {
    constexpr double usual_seconds = 60;
    const double gap =
        static_cast<double>(Wide{input.first.value_or(0)} - input.clock.offset) / static_cast<double>(input.clock.rate);
    if (input.has_origin && gap > usual_seconds) {
        findings.note(Severity::notice, input.label,
                      fmt::format("--origin gives the time of its global offset, and its first event comes {} after "
                                  "that. If you meant the first event, give an origin that is {:.9f} s earlier.",
                                  format_duration(gap), gap));
    }
}

/// The input's tick `origin` lies at `at` on an axis that may still begin below zero.
struct Placement {
    Ticks origin = 0;
    Wide at = 0;
    std::uint64_t rate = 1; // taken as the input's

    [[nodiscard]] Wide position(Ticks time, std::uint64_t axis_rate) const {
        return at + rescale(Wide{time} - origin, rate, axis_rate);
    }
};

/// A tick of an input and its wall-clock time.
using Fix = std::pair<Ticks, Nanoseconds>;

std::optional<Fix> wall_clock_fix(Mode mode, const InputTime& input) {
    if (const auto own = input.clock.wall_clock()) {
        return Fix(input.clock.offset, *own);
    }
    return mode == Mode::mtime ? std::optional(Fix(input.last.value_or(input.clock.offset), input.written))
                               : std::nullopt;
}

class Placer {
public:
    Placer(const Alignment& alignment, const Inputs& inputs)
        : alignment_(alignment), inputs_(inputs), rate_(highest_rate(inputs)),
          keeps_ticks_(inputs.size() == 1 || alignment.mode == Mode::raw) {
        for (const InputTime& input : inputs) {
            if (const auto fix = wall_clock_fix(alignment.mode, input)) {
                earliest_fix_ = std::min(earliest_fix_, fix->second);
            }
        }
        for (const InputTime& input : inputs) {
            placements_.push_back(keeps_ticks_ ? where_its_ticks_say(input) : where_the_mode_says(input));
        }
    }

    TimeAxis finish(Findings& findings) {
        lift();
        TimeAxis axis{wall_clock(), {}};
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            placements_[at].at += rescale(inputs_[at].shift, nanoseconds_per_second, rate_);
        }
        if (const Wide lifted = lift(); lifted != 0) {
            axis.clock.offset += static_cast<Ticks>(lifted);
            if (keeps_ticks_) {
                findings.note(Severity::notice, "",
                              "--shift reaches below tick 0, so all inputs move up to begin there.");
            }
        }
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            const Placement& placement = placements_[at];
            const Wide end = placement.position(inputs_[at].last.value_or(placement.origin), rate_);
            if (end >= Wide{undefined64}) {
                fail("{} lies beyond the range of a timestamp at {} ticks a second; {}.", inputs_[at].label, rate_,
                     is_shifted(inputs_) ? "choose a smaller --shift" : "try --align start");
            }
            if (axis.clock.realtime &&
                *axis.clock.realtime + rescale(end - axis.clock.offset, rate_, nanoseconds_per_second) >
                    std::numeric_limits<Nanoseconds>::max()) {
                fail("{} would end after the year 2262, the last that a date can hold; check --shift and --origin.",
                     inputs_[at].label);
            }
            axis.maps.emplace_back(placement.origin, static_cast<Ticks>(placement.at), placement.rate, rate_);
        }
        return axis;
    }

private:
    [[nodiscard]] Placement where_its_ticks_say(const InputTime& input) const {
        const std::uint64_t rate = same_clock(input.clock.rate, rate_) ? rate_ : input.clock.rate;
        const Ticks origin = input.shift < 0 ? input.first.value_or(input.clock.offset) : 0;
        return {origin, rescale(origin, rate, rate_), rate};
    }

    [[nodiscard]] Placement where_the_mode_says(const InputTime& input) const {
        const Ticks first = input.first.value_or(input.clock.offset);
        const std::uint64_t rate = input.clock.rate;
        // Puts the tick `fixed` exactly at `at`, from an origin that precedes the events.
        const auto pin = [&](Ticks fixed, Wide at) {
            const Ticks origin = std::min(first, fixed);
            return Placement{origin, at - rescale(fixed - origin, rate, rate_), rate};
        };
        if (alignment_.mode == Mode::wall || alignment_.mode == Mode::mtime) {
            const Fix fix = wall_clock_fix(alignment_.mode, input).value();
            return pin(fix.first, rescale(Wide{fix.second} - earliest_fix_, nanoseconds_per_second, rate_));
        }
        return alignment_.mode == Mode::region ? pin(input.landmark.value(), 0) : pin(first, input.nudge);
    }

    /// Moves all inputs up until none begins below zero, and returns by how much.
    Wide lift() {
        Wide lowest = 0;
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            const Placement& placement = placements_[at];
            lowest = std::min(
                {lowest, placement.at, placement.position(inputs_[at].first_marker.value_or(placement.origin), rate_)});
        }
        for (Placement& placement : placements_) {
            placement.at -= lowest;
        }
        lifted_ -= lowest;
        return -lowest;
    }

    [[nodiscard]] Clock wall_clock() const {
        if (!keeps_ticks_) {
            const bool known = alignment_.mode == Mode::wall || alignment_.mode == Mode::mtime;
            return {rate_, static_cast<Ticks>(lifted_), 0, known ? std::optional(earliest_fix_) : std::nullopt};
        }
        // All inputs are on one clock, so one fix serves them all.
        for (std::size_t at = 0; at < inputs_.size(); ++at) {
            if (const auto fix = wall_clock_fix(alignment_.mode, inputs_[at])) {
                return {rate_, static_cast<Ticks>(placements_[at].position(fix->first, rate_)), 0, fix->second};
            }
        }
        return {rate_, static_cast<Ticks>(placements_[0].position(inputs_[0].clock.offset, rate_)), 0, std::nullopt};
    }

    const Alignment& alignment_;
    const Inputs& inputs_;
    std::uint64_t rate_;
    bool keeps_ticks_;
    Nanoseconds earliest_fix_ = std::numeric_limits<Nanoseconds>::max();
    std::vector<Placement> placements_;
    Wide lifted_ = 0;
};

} // namespace

Alignment Alignment::parse(std::string_view text) {
    const std::string lower = lower_case(text);
    if (lower.starts_with(region_prefix) && text.size() > region_prefix.size()) {
        return {Mode::region, std::string(text.substr(region_prefix.size()))};
    }
    const auto* const found = std::find(mode_names.begin(), mode_names.end(), lower);
    if (found == mode_names.end() || *found == region_prefix) {
        fail<UsageError>("'{}' is no alignment; choose auto, wall, raw, start, mtime, messages or region:NAME.", text);
    }
    return {static_cast<Mode>(found - mode_names.begin()), ""};
}

std::string Alignment::name() const {
    return std::string(mode_names.at(static_cast<std::size_t>(mode))) + region;
}

Alignment choose(Alignment asked, const Inputs& all, Findings& findings) {
    const Inputs inputs = with_a_say(all);
    const auto without =
        std::find_if(inputs.begin(), inputs.end(), [](const InputTime& input) { return !input.clock.wall_clock(); });
    if (asked.mode == Mode::wall && without != inputs.end()) {
        fail("{0} has no wall-clock time, which --align wall needs.\n  Give it one with --origin {0}=DATE, or use "
             "--align mtime.",
             without->label);
    }
    if (asked.mode != Mode::automatic) {
        return asked;
    }
    if (without == inputs.end()) {
        return {Mode::wall, ""};
    }
    if (inputs.size() == 1) {
        return {Mode::raw, ""};
    }
    if (only_file_times_can_order(inputs) && file_times_show_a_sequence(inputs)) {
        findings.note(Severity::notice, "",
                      "EZTrace records no clock, so the runs are put in the order of their file times (--align mtime). "
                      "To compare them, use --align start.");
        return {Mode::mtime, ""};
    }
    if (on_one_host(inputs) && rates_agree(inputs)) {
        findings.note(
            Severity::notice, "",
            fmt::format("all inputs begin on {} and have one timer rate, so their ticks are taken as they are "
                        "(--align raw). This assumes no reboot between them.",
                        inputs[0].host));
        return {Mode::raw, ""};
    }
    findings.note(
        Severity::warning, "",
        "the inputs share no clock, so they are laid over each other from their first events (--align start). "
        "For their true order, use --align mtime, wall with --origin, raw, region:NAME or messages.");
    return {Mode::start, ""};
}

Needs needs(Mode mode, const Inputs& all) {
    const Inputs inputs = with_a_say(all);
    if (mode == Mode::automatic) {
        return only_file_times_can_order(inputs) ? Needs::first_and_last : Needs::nothing;
    }
    if (mode == Mode::mtime || (mode == Mode::raw && !rates_agree(inputs)) || is_shifted(inputs)) {
        return Needs::first_and_last;
    }
    const bool stays = (inputs.size() == 1 || mode == Mode::raw) &&
                       all_inputs(inputs, [](const InputTime& input) { return !input.has_origin; });
    return stays ? Needs::nothing : Needs::first;
}

TimeAxis place(const Alignment& alignment, const Inputs& all, Findings& findings) {
    const Inputs inputs = with_a_say(all);
    for (const InputTime& input : inputs) {
        if (alignment.mode == Mode::region && !input.landmark) {
            fail("{} never leaves a region called '{}', which --align {} needs in every input.", input.label,
                 alignment.region, alignment.name());
        }
        note_distant_origin(input, findings);
    }
    TimeAxis axis = Placer(alignment, inputs).finish(findings);
    auto placed = axis.maps.begin();
    std::vector<TimeMap> maps;
    maps.reserve(all.size());
    for (const InputTime& input : all) {
        maps.push_back(input.is_empty && inputs.size() < all.size() ? TimeMap() : *placed++);
    }
    axis.maps = std::move(maps);
    return axis;
}

void note_lonely_inputs(const std::vector<Extent>& extents, const std::vector<std::string>& labels,
                        Findings& findings) {
    std::vector<std::size_t> order;
    for (std::size_t input = 0; input < extents.size(); ++input) {
        if (!extents[input].span.empty()) {
            order.push_back(input);
        }
    }
    std::sort(order.begin(), order.end(),
              [&](std::size_t a, std::size_t b) { return extents[a].span.first < extents[b].span.first; });
    Span before;
    for (std::size_t at = 0; at < order.size() && order.size() > 1; ++at) {
        const Span& span = extents[order[at]].span;
        if ((before.empty() || before.last < span.first) &&
            (at + 1 == order.size() || span.last < extents[order[at + 1]].span.first)) {
            findings.note(Severity::notice, labels.at(order[at]), "no overlap in time with any other input.");
        }
        before.include(span);
    }
}

} // namespace froom::clock
