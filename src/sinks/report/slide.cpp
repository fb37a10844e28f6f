#include "sinks/report/slide.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>

namespace froom::sinks::report {
namespace {

/// At most `length` bytes of the text, as XML takes it.
std::string xml_text(std::string_view text, std::size_t length) {
    static const RE2 forbidden(R"([\x00-\x1f\x{fffe}\x{ffff}])");
    std::string clean = valid_utf8(text.size() > length ? without_middle(text, length - 1) : std::string(text));
    RE2::GlobalReplace(&clean, forbidden, " ");
    std::string safe;
    for (const char c : clean) {
        safe += c == '<' ? "&lt;" : (c == '>' ? "&gt;" : (c == '&' ? "&amp;" : std::string(1, c)));
    }
    return safe;
}

/// With as many digits as tell it from a value `step` away.
std::string quantity_text(double value, double step, const std::string& unit) {
    constexpr std::array<std::string_view, 7> prefixes{"", "k", "M", "G", "T", "P", "E"};
    const double size = std::abs(value);
    const double power = size < 1e4 || size >= 1e21 ? 0 : std::floor(std::log10(size) / 3);
    const double digits = size > step && step > 0 ? std::clamp(std::ceil(std::log10(size / step)) + 2, 4.0, 15.0) : 4;
    // A unit such as MiB has a prefix already, so only the plain ones take another.
    static const RE2 plain("(B|W|J|Hz|)(/s)?");
    const std::string_view prefix = prefixes.at(static_cast<std::size_t>(power));
    return fmt::format("{:.{}g}{}", value / std::pow(1000, power), static_cast<int>(digits),
                       RE2::FullMatch(unit, plain) ? fmt::format(" {}{}", prefix, unit)
                                                   : fmt::format("{} {}", prefix, unit));
}

/// Draws one band after another, from the top down.
class Slide {
public:
    explicit Slide(const Subject& subject) : subject_(subject), frame_(subject.frame) {}

    std::string draw() {
        text(margin, y_ += 44, subject_.title, 90, R"(font-size="26" font-weight="bold")");
        for (const std::string& caveat : subject_.caveats()) {
            text(margin, y_ += 24, caveat, 200, R"(fill="#8a5a00")");
        }
        draw_ruler();
        const double top = y_;
        draw_inputs();
        draw_timeline();
        draw_folds(top);
        draw_legend();
        draw_metrics();
        return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1}" width="{0}" height="{1}" )"
                           R"(font-family="Helvetica, Arial, sans-serif" font-size="14" fill="#1c2530">)"
                           "\n<desc>{2} report</desc>\n<title>{3}</title>\n"
                           R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
                           "\n{4}</svg>\n",
                           width, std::ceil(y_ + margin), own_creator, xml_text(subject_.title, 400), body_);
    }

private:
    static constexpr double width = 1400;
    static constexpr double margin = 24;
    static constexpr double left = 256;
    static constexpr double plot_width = 1024;
    static constexpr std::string_view at_end = R"(text-anchor="end")";
    static constexpr std::string_view faint = R"(fill="#5f6b7a" font-size="12")";

    [[nodiscard]] double x_of(Ticks time) const { return left + plot_width * frame_.axis.share_at(time); }

    void text(double x, double y, std::string_view words, std::size_t length, std::string_view style = "") {
        body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)"
                             "\n",
                             x, y, style, xml_text(words, length));
    }
    void box(double x, double y, double across, double down, std::string_view colour) {
        body_ += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>)"
                             "\n",
                             x, y, across, down, colour);
    }
    void label(double middle, std::string_view words) { text(left - 10, middle + 5, words, 32, at_end); }

    void draw_ruler() {
        y_ += 40;
        box(left, y_, plot_width, 1, "#b9c1cb");
        double free_from = 0;
        for (const Axis::Piece& piece : frame_.axis.pieces()) {
            const double across = plot_width * static_cast<double>(piece.width) / axis_end;
            const double seconds = frame_.axis.seconds(piece.length);
            const double least = seconds * 100 / across;
            const double power = std::pow(10, std::floor(std::log10(least)));
            const double step = power * (least <= 2 * power ? 2 : (least <= 5 * power ? 5 : 10));
            for (int at = 0; at * step <= seconds && !piece.is_fold; ++at) {
                const double x = x_of(piece.first) + across * at * step / seconds;
                // The start of the next piece needs its room.
                if (x >= free_from &&
                    (at == 0 || piece.start + piece.width == axis_end || x + 60 < x_of(piece.first) + across)) {
                    const double time = at == 0 ? frame_.axis.seconds_at(piece.first) : at * step;
                    box(x, y_ - 6, 1, 6, "#b9c1cb");
                    text(x, y_ - 10,
                         (at != 0 && piece.start != 0 ? "+" : "") + (time == 0 ? "0 s" : format_duration(time)), 20,
                         R"(text-anchor="middle")");
                    free_from = x + 80;
                }
            }
        }
        y_ += 8;
    }

    void draw_inputs() {
        const double step = std::min(22.0, 130 / static_cast<double>(frame_.sections.count()));
        double free_from = 0;
        for (std::size_t section = 0; section < frame_.sections.count(); ++section, y_ += step) {
            if (const Span span = frame_.reaches[section].all.span; !span.empty()) {
                box(x_of(span.first), y_, std::max(x_of(span.last) - x_of(span.first), 2.0), std::max(step * 0.8, 1.0),
                    "#44566c");
            }
            if (y_ >= free_from) {
                label(y_ + step * 0.4, subject_.names.section(section));
                free_from = y_ + 16;
            }
        }
        y_ += 12;
    }

    /// One line for the rows from `first` up to `end`, as a path for each colour.
    void draw_line(std::span<const std::uint32_t> rows, double height,
                   std::map<std::uint32_t, std::string>& paths) const {
        constexpr Columns columns{9};
        constexpr double step = plot_width / columns.count();
        std::uint32_t running = 0;
        std::size_t since = 0;
        for (std::size_t column = 0; column <= columns.count(); ++column) {
            std::vector<Cell> cells;
            for (const std::uint32_t row : column < columns.count() ? rows : rows.first(0)) {
                const Columns own = frame_.grids[frame_.rows.rows[row].section].columns;
                cells.push_back(subject_.cell(row, own.of(columns.start(column)), own.of(columns.start(column + 1))));
            }
            const std::uint32_t entry = subject_.legend.by_colour(joined(cells, frame_.routines).routine);
            if (entry != running && running != 0) {
                const double across = step * static_cast<double>(column - since);
                paths[running] += fmt::format("M{} {:.1f}h{}v{:.1f}h-{}z", left + step * static_cast<double>(since), y_,
                                              across, height, across);
            }
            since = std::exchange(running, entry) == entry ? since : column;
        }
    }

    void draw_timeline() {
        constexpr std::size_t most_lines = 192;
        std::vector<std::uint32_t> rows;
        for (const auto& [row, cells] : subject_.picture.cells) {
            rows.push_back(row);
        }
        const std::size_t together = (rows.size() + most_lines - 1) / most_lines;
        std::map<std::uint32_t, std::string> paths;
        double free_from = 0;
        for (std::size_t at = 0; at < rows.size(); at += together) {
            const double step =
                std::min(std::floor(384 * static_cast<double>(together) / static_cast<double>(rows.size())), 30.0);
            draw_line(std::span(rows).subspan(at, std::min(together, rows.size() - at)), step - (step >= 8 ? 1 : 0),
                      paths);
            if (y_ >= free_from) {
                const Row& row = frame_.rows.rows[rows[at]];
                const std::string run = frame_.sections.count() > 1 ? subject_.names.section(row.section) + ": " : "";
                label(y_ + step / 2, run + subject_.names.row(row));
                free_from = y_ + 16;
            }
            y_ += step;
        }
        for (const auto& [entry, path] : paths) {
            body_ += fmt::format(R"(<path shape-rendering="crispEdges" fill="{}" d="{}"/>)"
                                 "\n",
                                 subject_.legend.entries()[entry].colour, path);
            shown_.emplace(subject_.legend.entries()[entry].activity, entry);
        }
    }

    void draw_folds(double top) {
        for (const Axis::Piece& piece : frame_.axis.pieces()) {
            if (piece.is_fold) {
                const double from = x_of(piece.first);
                body_ += fmt::format(
                    R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="#c9cfd6" stroke-width="{:.1f}" stroke-dasharray="2 4"/>)"
                    "\n",
                    (from + x_of(piece.first + piece.length)) / 2, top, y_, x_of(piece.first + piece.length) - from);
            }
        }
        if (frame_.axis.pieces().size() > 1) {
            text(left, y_ += 18, "Striped: time without events, folded. The scale may differ between the folds.", 100,
                 faint);
        }
    }

    void draw_key(const std::vector<std::pair<std::string_view, std::string>>& keys) {
        constexpr std::size_t longest = 36;
        double x = width;
        for (const auto& [colour, name] : keys) {
            const double across = 36 + 7 * static_cast<double>(std::min(name.size(), longest));
            if (x + across > width) {
                x = left;
                y_ += 20;
            }
            box(x, y_ - 10, 11, 11, colour);
            text(x + 16, y_, name, longest, R"(font-size="13")");
            x += across;
        }
    }

    void draw_legend() {
        std::vector<std::pair<std::string_view, std::string>> keys;
        keys.reserve(shown_.size());
        for (const auto& [activity, entry] : shown_) {
            keys.emplace_back(subject_.legend.entries()[entry].colour, subject_.legend.entries()[entry].name);
        }
        draw_key(keys);
    }

    template <class ValueAt>
    void draw_curve(const Subject::Reading& reading, double height, std::string_view colour, ValueAt value_at) {
        const double range = reading.range.most / 2 - reading.range.least / 2;
        std::string path;
        bool is_down = false;
        for (std::size_t column = 0; column < MetricCurves::columns.count(); ++column) {
            const double value = value_at(column);
            if (std::isfinite(value)) {
                const double share = range > 0 ? (value / 2 - reading.range.least / 2) / range : 0.5;
                // A round cap on a line of no length shows a lone sample.
                path += fmt::format("{}{} {:.1f}{}", is_down ? 'L' : 'M', left + static_cast<double>(column) + 0.5,
                                    y_ + 3 + (1 - share) * (height - 6), is_down ? "" : "h0");
            }
            is_down = std::isfinite(value);
        }
        body_ += fmt::format(
            R"(<path fill="none" stroke="{}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round" d="{}"/>)"
            "\n",
            colour, path);
    }

    void draw_metric(const MetricCurves::Key& key, const MetricCurves::Curve& curve, const Subject::Reading& reading) {
        constexpr double height = 64;
        const Definitions& definitions = subject_.trace.definitions;
        const MetricCurves::Plot& plot = *reading.plot;
        box(left, y_ += 14, plot_width, height, "#f5f7fa");
        label(y_ + height / 2 - 8, definitions.strings[definitions.metric_members[key.member].name]);
        if (frame_.sections.count() > 1) {
            text(left - 10, y_ + height / 2 + 14, subject_.panel_name(key.panel), 34,
                 fmt::format("{} {}", at_end, faint));
        }
        const double range = reading.range.most - reading.range.least;
        text(left + plot_width + 6, y_ + 11, quantity_text(reading.range.most, range, reading.unit), 24, faint);
        text(left + plot_width + 6, y_ + height, quantity_text(reading.range.least, range, reading.unit), 24, faint);
        std::vector<std::pair<std::string_view, std::string>> keys;
        for (const auto& line : plot.each) {
            keys.emplace_back(line_colours.at(keys.size()), subject_.recorder_name(line.first));
            draw_curve(reading, height, keys.back().first, [&](std::size_t at) { return line.second[at]; });
        }
        if (plot.each.empty()) {
            keys = {{line_colours[0], fmt::format("mean of {}", curve.recorders)}, {"#a9c6e8", "lowest and highest"}};
            draw_curve(reading, height, keys[1].first, [&](std::size_t at) { return plot.all[at].least; });
            draw_curve(reading, height, keys[1].first, [&](std::size_t at) { return plot.all[at].most; });
            draw_curve(reading, height, keys[0].first, [&](std::size_t at) { return plot.all[at].mean(); });
        }
        y_ += height;
        if (keys.size() > 1) {
            draw_key(keys);
        }
    }

    void draw_metrics() {
        constexpr std::size_t most_metrics = 4;
        std::size_t count = 0;
        for (const auto& [key, curve] : subject_.overview.metrics.curves) {
            if (const auto readings = subject_.readings(key.member, curve);
                !readings.empty() && ++count <= most_metrics) {
                draw_metric(key, curve, readings[0]);
            }
        }
        if (count += subject_.overview.metrics.left_out; count > most_metrics) {
            text(left, y_ += 20, fmt::format("{} not shown", counted(count - most_metrics, "more metric")), 100, faint);
        }
    }

    const Subject& subject_;
    const Frame& frame_;
    std::string body_;
    double y_ = 0;
    std::set<std::pair<Activity, std::uint32_t>> shown_; // legend entries
};

} // namespace

std::string slide_svg(const Subject& subject) {
    return Slide(subject).draw();
}

} // namespace froom::sinks::report
