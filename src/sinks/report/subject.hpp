#pragma once

#include "analysis/overview/overview.hpp"
#include "sinks/report/legend.hpp"
#include "sinks/report/names.hpp"

namespace froom::sinks::report {

/// On the root: what the page and the slide are made from.
struct Subject {
    /// A cell is one number of three digits, which leaves room for this many legend entries.
    static constexpr std::uint32_t share_steps = whole_share + 1;
    static constexpr std::uint32_t most_in_cells = 64 * 64 * 64 / (share_steps * share_steps);

    /// Both must outlive this.
    Subject(const Trace& source, const Overview& seen, std::string heading);

    /// What a reader must know before trusting the time axis.
    [[nodiscard]] std::vector<std::string> caveats() const;
    /// The wall-clock time of a tick, if it is known.
    [[nodiscard]] std::optional<std::string> date_of(Ticks time) const;
    /// What a panel of activities or of a metric covers.
    [[nodiscard]] std::string panel_name(std::size_t panel) const;
    /// The columns from `first` up to `end` of a row as one cell. They count from the start of the axis.
    [[nodiscard]] Cell cell(std::uint32_t row, std::size_t first, std::size_t end) const;

    /// One way to read a metric.
    struct Reading {
        const MetricCurves::Plot* plot = nullptr;
        std::string unit;
        bool is_rate = false;
        /// Of all its columns.
        MetricCurves::Point range;
    };
    /// The one to show first, and perhaps another. None if it has no finite value.
    [[nodiscard]] std::vector<Reading> readings(Ref<MetricMember> member, const MetricCurves::Curve& curve) const;
    [[nodiscard]] std::string recorder_name(MetricCurves::Recorder recorder) const;

    const Trace& trace;
    const Overview& overview;
    const Frame& frame;
    const Picture& picture;
    const std::string title;
    const Names names;
    Legend legend;
};

/// The colours of a metric's recorders, in their order.
inline constexpr std::array<std::string_view, MetricCurves::most_lines> line_colours{
    "#2f6db5", "#e0803a", "#2a9d6f", "#c73e5b", "#8763c2", "#8a6a3b", "#3bb3cf", "#7a8a1e"};

} // namespace froom::sinks::report
