#include "sinks/report/subject.hpp"

#include "model/caveats.hpp"
#include "model/time_text.hpp"

namespace froom::sinks::report {

Subject::Subject(const Trace& source, const Overview& seen, std::string heading)
    : trace(source), overview(seen), frame(seen.frame), picture(seen.picture), title(std::move(heading)),
      names(source, frame.job, frame.sections),
      legend(picture, frame.routines, source.definitions.strings, most_in_cells) {}

std::vector<std::string> Subject::caveats() const {
    std::vector<std::string> found;
    if (trace.anchor.property(overlaid_property) != nullptr) {
        found.emplace_back("The inputs share no clock here: they are laid over each other. What is drawn at the same "
                           "time need not have happened at the same time.");
    }
    if (trace.anchor.property(by_file_times_property) != nullptr) {
        found.emplace_back("The inputs share no clock. They are placed by the times of their files, so their order "
                           "and the gaps between them are estimates.");
    }
    if (trace.anchor.property(cut_property) != nullptr) {
        found.emplace_back("This is a cut from a longer trace. All times and shares are those of the cut, not of "
                           "the whole run.");
    }
    return found;
}

std::optional<std::string> Subject::date_of(Ticks time) const {
    const auto date = trace.definitions.clock.covering({time, time}).wall_clock();
    const bool is_true = date && trace.anchor.property(overlaid_property) == nullptr;
    return is_true ? std::optional(format_date(*date)) : std::nullopt;
}

std::string Subject::panel_name(std::size_t panel) const {
    return frame.sections.panels() == frame.sections.count() ? names.section(panel) : "all inputs";
}

Cell Subject::cell(std::uint32_t row, std::size_t first, std::size_t end) const {
    const Grid& grid = frame.grids[frame.rows.rows[row].section];
    const auto own = [&](std::size_t column) {
        return std::clamp(column, grid.first, grid.first + grid.count) - grid.first;
    };
    return joined(std::span(picture.cells.at(row)).subspan(own(first), own(end) - own(first)), frame.routines);
}

std::vector<Subject::Reading> Subject::readings(Ref<MetricMember> member, const MetricCurves::Curve& curve) const {
    const MetricMeaning meaning =
        meaning_of(trace.definitions.strings, trace.definitions.metric_members[member], curve.trend);
    const std::string& given = meaning.unit;
    const bool is_bytes = given == "byte" || given == "bytes" || given == "Bytes";
    const std::string unit = given == "#" || given == "1" ? "" : (is_bytes ? "B" : given);
    std::vector<Reading> found{{&curve.as(MetricMeaning::Kind::level), unit, false, {}}};
    if (meaning.kind != MetricMeaning::Kind::level) {
        // A total that never moves is a constant reading, of which a rate of 0 says nothing.
        const bool is_constant =
            meaning.kind == MetricMeaning::Kind::total && curve.trend.rises + curve.trend.falls == 0;
        found.insert(is_constant ? found.end() : found.begin(),
                     {&curve.as(meaning.kind), unit == "J" ? "W" : unit + "/s", true, {}});
    }
    for (Reading& reading : found) {
        for (const MetricCurves::Point& point : reading.plot->all) {
            reading.range.merge(point);
        }
    }
    std::erase_if(found, [](const Reading& reading) { return reading.range.count == 0; });
    return found;
}

std::string Subject::recorder_name(MetricCurves::Recorder recorder) const {
    const Ref<Location> location(recorder >> 32U);
    const std::string name = names.recorder(location, Ref<Metric>(recorder & undefined32));
    const bool is_shared = frame.sections.panels() != frame.sections.count();
    return is_shared ? names.section(frame.sections.of(frame.job[location])) + ": " + name : name;
}

} // namespace froom::sinks::report
