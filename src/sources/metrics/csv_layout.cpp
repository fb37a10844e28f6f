#include "sources/metrics/csv_layout.hpp"

#include "model/text.hpp"
#include "sources/metrics/stamp.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace froom::sources::metrics {
namespace {

constexpr std::size_t sadf_interval = 1;
constexpr std::size_t sadf_first = 3;
constexpr std::string_view interrupt_rate = "intr/s";

constexpr std::string_view host_names = "host hostname node nodename server machine";
constexpr std::string_view value_names = "value val reading metricvalue";
constexpr std::string_view metric_names =
    "metric metricname field variable counter measurement parameter sensor key name";
constexpr std::string_view device_names =
    "index id gpuid gpuindex gpuidx deviceid deviceindex device dev uuid gpuuuid pcibusid busid serial cpuid coreid "
    "socketid iface interface rank localrank pid name gpuname devicename processname";
constexpr std::string_view device_or_load_names =
    "cpu gpu core socket package die node hwthread disk card fan port sensor thread task process";
/// What a row of units has under a column that is not measured.
constexpr std::string_view units_of_devices = "idx index id name";
constexpr std::string_view sadf_device_names =
    "cpu intr tty dev iface fan temp in device bat bus idvendor idprod manufact product filesystem mountpoint fchost";

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

void apply_sadf_conventions(Quantity& quantity, const Header& header) {
    const std::string name = lower_case(quantity.name);
    const bool rate = contains(name, "/s") || name.ends_with("tps");
    if (rate) {
        quantity.unit = contains(name, "kb/s") ? "KiB/s" : (contains(name, "mb/s") ? "MiB/s" : "1/s");
    } else if (name.starts_with("kb") || name == "areq-sz") {
        quantity.unit = "KiB";
    } else if (name.starts_with("mb")) {
        quantity.unit = "MiB";
    } else if (name == "await" || name.ends_with("mhz")) {
        quantity.unit = name == "await" ? "ms" : "MHz";
    }
    const std::string subject = lower_case(header.columns[sadf_first].name);
    if (rate || subject == "dev" || (name.starts_with('%') && (subject == "cpu" || subject == "iface"))) {
        quantity.mode = OTF2_METRIC_ABSOLUTE_LAST;
    }
}

void apply_dstat_conventions(Quantity& quantity) {
    const std::string group = quantity.name.substr(0, quantity.name.find(':'));
    const bool load = contains(group, "cpu") && group.ends_with("usage");
    const bool traffic = group.starts_with("dsk/") || group.starts_with("net/");
    if (load || traffic) {
        quantity.mode = OTF2_METRIC_ABSOLUTE_LAST;
        quantity.unit = load ? "%" : "B/s";
    } else if (group == "memory usage" || group == "swap") {
        quantity.unit = "B";
    }
}

class LayoutChooser {
public:
    LayoutChooser(const Header& header, const std::vector<TimedRow>& sample, Dialect dialect)
        : header_(header), sample_(sample), dialect_(dialect), used_(header.columns.size()), keys_(sample.size()) {
        used_[header.time] = true;
        used_[header.clock.value_or(header.time)] = true;
        used_[header.zone.value_or(header.time)] = true;
        for (std::size_t row = 0; row < sample.size(); ++row) {
            keys_[row] = std::to_string(sample[row].time);
        }
    }

    TableLayout choose() && {
        layout_.host = first_named(host_names);
        // Nodes that have numbers and a summary are the NUMA nodes of one host.
        if (const Content host = layout_.host ? content_of(*layout_.host) : Content();
            host.fractions || (host.dash && host.whole_numbers && !host.text)) {
            layout_.host.reset();
        }
        use_as_key(layout_.host);
        choose_long_form();
        if (dialect_ == Dialect::sadf) {
            choose_sadf_parts();
        } else {
            choose_parts(&LayoutChooser::is_named_device);
            choose_parts(&LayoutChooser::tells_rows_apart);
        }
        choose_measured();
        return std::move(layout_);
    }

private:
    struct Content {
        bool text = false;
        bool whole_numbers = false;
        bool fractions = false;
        /// A word for all devices, which is no `text`; and "-", which may also be a gap.
        bool summary = false;
        bool dash = false;
    };

    [[nodiscard]] const std::string& cell(std::size_t row, std::size_t column) const {
        return sample_[row].row.cells[column];
    }
    [[nodiscard]] std::string key_of(std::size_t column) const { return name_key(header_.columns[column].name); }

    [[nodiscard]] Content content_of(std::size_t column) const {
        const std::string unit = lower_case(header_.columns[column].unit);
        Content content{.fractions = !unit.empty() && unit != "#" && !is_one_of(unit, units_of_devices)};
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            if (parse_number(cell(row, column))) {
                const bool whole = cell(row, column).find_first_not_of("-0123456789") == std::string::npos;
                (whole ? content.whole_numbers : content.fractions) = true;
            } else if (is_summary(cell(row, column))) {
                (cell(row, column) == "-" ? content.dash : content.summary) = true;
            } else {
                content.text = content.text || !is_gap(cell(row, column));
            }
        }
        return content;
    }

    /// The free column whose name comes first in the list.
    [[nodiscard]] std::optional<std::size_t> first_named(std::string_view names) const {
        const std::string list = fmt::format(" {} ", names);
        std::optional<std::size_t> found;
        std::size_t best = std::string::npos;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            if (const std::size_t at = list.find(" " + key_of(column) + " "); !used_[column] && at < best) {
                best = at;
                found = column;
            }
        }
        return found;
    }

    void use_as_key(std::optional<std::size_t> column) {
        if (column) {
            used_[*column] = true;
            for (std::size_t row = 0; row < sample_.size(); ++row) {
                keys_[row].append(1, '\n').append(cell(row, *column));
            }
        }
    }

    void choose_long_form() {
        const auto value = first_named(value_names);
        const auto name = first_named(metric_names);
        if (value && name && (content_of(*name).text || content_of(*name).summary)) {
            layout_.long_form = {*name, *value, first_named("unit units")};
            used_[*value] = true;
            use_as_key(name);
            use_as_key(layout_.long_form->unit);
        }
    }

    void add_part(std::size_t column) {
        const std::string& name = header_.columns[column].name;
        layout_.parts.push_back({column, name.empty() || key_of(column).ends_with("name") ? "" : name + " ",
                                 is_one_of(key_of(column), device_or_load_names)});
        use_as_key(column);
    }

    void choose_sadf_parts() {
        used_[sadf_interval] = true;
        for (std::size_t column = sadf_first; column < used_.size(); ++column) {
            if (is_one_of(lower_case(header_.columns[column].name), sadf_device_names)) {
                add_part(column);
            }
        }
    }

    void choose_parts(bool (LayoutChooser::*is_part)(std::size_t) const) {
        constexpr std::size_t most_parts = 16;
        for (std::size_t column = 0; column < used_.size() && layout_.parts.size() < most_parts; ++column) {
            if (!used_[column] && (this->*is_part)(column)) {
                add_part(column);
            }
        }
    }

    [[nodiscard]] std::size_t distinct_cells(std::size_t column) const {
        std::set<std::string_view> cells;
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            cells.insert(cell(row, column));
        }
        return cells.size();
    }

    /// The time that the first rows take.
    [[nodiscard]] Ticks time_of_first(std::size_t rows) const {
        Span span;
        for (std::size_t row = 0; row < rows; ++row) {
            span.include(sample_[row].time);
        }
        return span.length();
    }

    /// The devices of one round are sampled nearly at once.
    [[nodiscard]] bool is_one_round() const { return time_of_first(sample_.size()) <= nanoseconds_per_second / 2; }

    /// A column that never repeats over some time numbers the rows.
    [[nodiscard]] bool numbers_rows(std::size_t column) const {
        return is_one_of(key_of(column), "index id") && distinct_cells(column) == sample_.size() &&
               (!is_one_round() || sample_.size() > 64);
    }

    [[nodiscard]] bool is_named_device(std::size_t column) const {
        const std::string key = key_of(column);
        if (is_one_of(lower_case(header_.columns[column].unit), units_of_devices)) {
            return true;
        }
        // In vmstat, "id" is the idle time.
        if (is_one_of(key, device_names) && !(key == "id" && first_named("sy"))) {
            const Content content = content_of(column);
            return (content.text || !content.fractions) && !numbers_rows(column);
        }
        if (is_one_of(key, device_or_load_names)) {
            const Content content = content_of(column);
            const bool lone_round = content.dash && content.whole_numbers && cell(0, column) == "-" && is_one_round();
            return !content.fractions && (content.summary || lone_round || (content.text && !content.whole_numbers));
        }
        return false;
    }

    /// The least number of rows after which the cells repeat, by the prefix function.
    [[nodiscard]] std::size_t period_of(std::size_t column) const {
        std::vector<std::size_t> border(sample_.size());
        for (std::size_t row = 1; row < sample_.size(); ++row) {
            std::size_t length = border[row - 1];
            while (length != 0 && cell(row, column) != cell(length, column)) {
                length = border[length - 1];
            }
            border[row] = length + (cell(row, column) == cell(length, column) ? 1 : 0);
        }
        return sample_.size() - border.back();
    }

    /// Whether the cells go round. A load may do so too, so the rounds must stand apart in time, or else name each
    /// device once, and as numbers count from 0.
    [[nodiscard]] bool cycles(std::size_t column, bool numbers) const {
        const std::size_t period = period_of(column);
        if (period < 2 || period == sample_.size()) {
            return false;
        }
        if (time_of_first(period) < time_of_first(period + 1) / 4) {
            return true;
        }
        for (std::size_t row = 0, next = 0; numbers && row < period; ++row) {
            if (!is_summary(cell(row, column)) && cell(row, column) != std::to_string(next++)) {
                return false;
            }
        }
        return period == distinct_cells(column) && sample_.size() >= 2 * period;
    }

    /// Whether the column says which of several rows of one time is meant.
    [[nodiscard]] bool tells_rows_apart(std::size_t column) const {
        const Content content = content_of(column);
        const bool device_numbers = content.whole_numbers && is_one_of(key_of(column), device_or_load_names);
        const bool only_text = (content.text || content.summary) && !content.whole_numbers;
        if (content.fractions || !(device_numbers || only_text) || parse_stamp(cell(0, column))) {
            return false;
        }
        std::map<std::string_view, std::set<std::string_view>> cells_by_key;
        std::size_t most = 0;
        for (std::size_t row = 0; row < sample_.size(); ++row) {
            auto& cells = cells_by_key[keys_[row]];
            cells.insert(cell(row, column));
            most = std::max(most, cells.size());
        }
        return (most >= 2 && (only_text || most == distinct_cells(column))) || cycles(column, device_numbers);
    }

    /// Another spelling of the row's time, as dstat writes with both -t and -T.
    [[nodiscard]] bool repeats_time(std::size_t column) const {
        return is_one_of(key_of(column), "time timestamp date datetime epoch") && holds_date({cell(0, column)});
    }

    void choose_measured() {
        std::map<std::pair<std::string, std::string>, std::size_t> uses;
        for (std::size_t column = 0; column < used_.size(); ++column) {
            if (used_[column] || repeats_time(column)) {
                continue;
            }
            const Heading& heading = header_.columns[column];
            Quantity quantity{heading.group.empty() ? heading.name : heading.group + ":" + heading.name, heading.unit};
            quantity.name = quantity.name.empty() ? fmt::format("column {}", column + 1) : quantity.name;
            if (dialect_ == Dialect::sadf) {
                apply_sadf_conventions(quantity, header_);
            } else if (dialect_ == Dialect::dstat) {
                apply_dstat_conventions(quantity);
            }
            if (const std::size_t use = ++uses[{quantity.name, quantity.unit}]; use > 1) {
                quantity.name += fmt::format(" ({})", use);
            }
            layout_.measured.push_back({column, std::move(quantity)});
        }
    }

    const Header& header_;
    const std::vector<TimedRow>& sample_;
    Dialect dialect_;
    std::vector<bool> used_;
    /// For each row, its time and the cells that are known to name its series.
    std::vector<std::string> keys_;
    TableLayout layout_;
};

} // namespace

bool is_sadf(const Header& header) {
    return header.columns.size() > sadf_first && name_key(header.columns[0].name) == "hostname" &&
           name_key(header.columns[sadf_interval].name) == "interval" && header.time == 2;
}

void correct_sadf_header(Header& header) {
    auto& columns = header.columns;
    if (lower_case(columns.back().name) == "cpu*") {
        columns.back().name = interrupt_rate;
    }
    // Some releases name the USB table's last two columns first.
    if (lower_case(columns[sadf_first].name) == "manufact" && columns.size() > sadf_first + 2) {
        std::rotate(columns.begin() + sadf_first, columns.begin() + sadf_first + 2, columns.end());
    }
}

bool widen_sadf_header(Header& header, std::size_t width) {
    constexpr std::size_t first_cpu = sadf_first + 2;
    auto& columns = header.columns;
    const bool widens =
        columns.size() < width && columns.size() >= first_cpu && columns[first_cpu - 1].name == interrupt_rate;
    while (widens && columns.size() < width) {
        columns.push_back({fmt::format("{} CPU{}", interrupt_rate, columns.size() - first_cpu)});
    }
    return widens;
}

TableLayout choose_layout(const Header& header, const std::vector<TimedRow>& sample, Dialect dialect) {
    return LayoutChooser(header, sample, dialect).choose();
}

} // namespace froom::sources::metrics
