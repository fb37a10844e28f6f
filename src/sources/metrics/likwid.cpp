#include "sources/metrics/likwid.hpp"

namespace froom::sources::metrics {

bool LikwidTimeline::begins_with(const Cells& row) {
    return row.size() > 1 && row[0].starts_with('#') && is_one_of(name_key(row[0]), "hwthreads cores");
}

LikwidTimeline::LikwidTimeline(CsvFile& file, const Cells& threads) : file_(file) {
    for (std::size_t at = 1; at < width_of(threads); ++at) {
        series_.push_back(file.recorder.series({file.host, "HWThread " + printable(threads[at])}));
    }
}

bool LikwidTimeline::take(const Cells& row, std::uint64_t line) {
    constexpr std::size_t time_column = 3;
    constexpr std::size_t first_value = 4;
    constexpr int seconds = 9;
    const std::size_t width = width_of(row);
    if (width <= first_value) {
        return false;
    }
    if (name_key(row[0]) == "gid") {
        const OTF2_MetricMode mode =
            name_key(row[1]) == "eventcount" ? OTF2_METRIC_ACCUMULATED_LAST : OTF2_METRIC_ABSOLUTE_LAST;
        groups_.emplace_back();
        for (std::size_t at = first_value; at < width; ++at) {
            const Heading heading = parse_heading(row[at]);
            groups_.back().push_back(file_.recorder.quantity({heading.name, heading.unit, mode}));
        }
        return true;
    }
    const auto group = static_cast<std::size_t>(parse_decimal(row[0], 0).value_or(0)) - 1;
    const bool whole = group < groups_.size() && width == first_value + groups_[group].size() * series_.size();
    const auto time = whole ? file_.times.read(row[time_column], seconds, line) : std::nullopt;
    for (std::size_t at = 0; time && first_value + at < width; ++at) {
        const auto channel = file_.recorder.channel(series_[at % series_.size()], groups_[group][at / series_.size()]);
        if (const auto number = file_.number_in(row[first_value + at], line, file_.text["values"])) {
            file_.recorder.add(channel, *time, number->value);
        } else {
            file_.recorder.add_gap(channel, *time);
        }
    }
    return time.has_value();
}

} // namespace froom::sources::metrics
