#include "sources/metrics/csv_header.hpp"

#include "model/text.hpp"
#include "sources/metrics/time_reader.hpp"

#include <set>

namespace froom::sources::metrics {
namespace {

/// The last word of a name such as "time_ms".
std::string_view last_word(std::string_view name) {
    const std::size_t mark = name.find_last_of("_ -./");
    return mark == std::string_view::npos ? "" : name.substr(mark + 1);
}

bool is_time_name(std::string_view cell) {
    std::string name = parse_heading(cell).name;
    if (exponent_of_time_unit(last_word(name))) {
        name.resize(name.size() - last_word(name).size());
    }
    return is_one_of(name_key(name), "time timestamp date datetime epoch epochtime unixtime unixtimestamp utc timeutc "
                                     "timestamputc localtime ts t elapsed elapsedtime seconds timeofdayseconds");
}

std::string_view cell_at(const KeptRow& row, std::size_t column) {
    return column < row.cells.size() ? std::string_view(row.cells[column]) : "";
}

std::size_t filled_cells(const Cells& row) {
    return row.size() - static_cast<std::size_t>(std::count(row.begin(), row.end(), ""));
}

std::string_view without_brackets(std::string_view cell) {
    const bool bracketed = cell.size() >= 2 &&
                           ((cell.front() == '[' && cell.back() == ']') || (cell.front() == '(' && cell.back() == ')'));
    return bracketed ? cell.substr(1, cell.size() - 2) : cell;
}

/// Whether `lower` gives the units of the names in `upper`. If not, it divides them further.
bool holds_units(const KeptRow& upper, const KeptRow& lower) {
    std::size_t units = 0;
    std::size_t others = 0;
    for (std::size_t column = 0; column < lower.cells.size(); ++column) {
        const std::string_view cell = lower.cells[column];
        const std::string_view name = cell_at(upper, column);
        if (!cell.empty() && (name.empty() || name == cell)) {
            return false;
        }
        const bool unit = (is_unit(cell) && cell != "min") || (is_time_name(name) && !zone_named_in(cell).empty()) ||
                          without_brackets(cell) != cell || cell == "-";
        units += unit ? 1U : 0U;
        others += unit || cell.empty() || is_time_name(name) ? 0U : 1U;
    }
    return units != 0 && units >= others;
}

bool repeats_a_name(const KeptRow& row) {
    std::set<std::string_view> seen;
    return std::any_of(row.cells.begin(), row.cells.end(),
                       [&](const std::string& cell) { return !cell.empty() && !seen.insert(cell).second; });
}

/// Whether `upper` names groups of the columns in `lower`, and is no mere title.
bool holds_groups(const KeptRow& upper, const KeptRow& lower) {
    if (upper.line + 1 != lower.line || width_of(upper.views()) < 2 || upper.cells.size() > lower.cells.size() + 1) {
        return false;
    }
    const auto time = std::find_if(lower.cells.begin(), lower.cells.end(), is_time_name) - lower.cells.begin();
    const std::string_view over_time = cell_at(upper, static_cast<std::size_t>(time));
    if (is_time_name(over_time)) {
        // Groups span columns. A row with a name for each is the header of an empty table.
        return filled_cells(upper.views()) < upper.cells.size() || repeats_a_name(upper);
    }
    return repeats_a_name(lower) || over_time.empty() || over_time == "system";
}

/// The rows that make up a header. Only `names` is always there.
struct HeaderRows {
    const KeptRow* groups = nullptr;
    const KeptRow* names = nullptr;
    const KeptRow* units = nullptr;
};

HeaderRows header_rows(const std::vector<KeptRow>& above, const std::string& time_column) {
    const auto named =
        std::find_if(above.rbegin(), above.rend(), [&](auto& row) { return names_time(row, time_column); });
    std::size_t at = above.size() - 1 - (named == above.rend() ? 0 : static_cast<std::size_t>(named - above.rbegin()));
    // A row of units may itself hold the name of a time, such as "seconds".
    if (at > 0 && above[at - 1].line + 1 == above[at].line && holds_units(above[at - 1], above[at]) &&
        filled_cells(above[at - 1].views()) >= width_of(above[at].views()) &&
        (named == above.rend() || names_time(above[at - 1], time_column))) {
        --at;
    }
    HeaderRows rows{.names = &above[at]};
    if (at > 0 && holds_groups(above[at - 1], above[at])) {
        rows.groups = &above[at - 1];
    }
    while (++at < above.size() && above[at].line == above[at - 1].line + 1 && rows.units == nullptr) {
        if (holds_units(*rows.names, above[at])) {
            rows.units = &above[at];
        } else if (rows.groups == nullptr) {
            rows.groups = std::exchange(rows.names, &above[at]);
        }
    }
    return rows;
}

/// Adds the group and unit of each column. A group reaches to the next one on its right.
std::vector<Heading> headings(const HeaderRows& rows) {
    std::vector<Heading> columns;
    Heading group;
    const std::size_t width =
        std::max(rows.names->cells.size(), rows.groups != nullptr ? rows.groups->cells.size() : 0);
    for (std::size_t column = 0; column < width; ++column) {
        std::string_view cell = cell_at(*rows.names, column);
        cell = column == 0 && cell.starts_with('#') ? trimmed(cell.substr(1)) : cell;
        Heading heading = parse_heading(cell);
        if (rows.groups != nullptr && !cell_at(*rows.groups, column).empty()) {
            group = parse_heading(cell_at(*rows.groups, column));
            heading.name = heading.name.empty() ? group.name : heading.name;
        }
        heading.group = heading.name.empty() || heading.name.starts_with(group.name + ":") || heading.name == group.name
                            ? ""
                            : group.name;
        const std::string_view unit = rows.units != nullptr ? without_brackets(cell_at(*rows.units, column)) : "";
        heading.unit = !is_gap(unit) ? printable(unit) : (heading.unit.empty() ? group.unit : heading.unit);
        columns.push_back(std::move(heading));
    }
    return columns;
}

/// How surely a column holds the time, by its name and its first cell. 0 if it does not.
int time_score(const Heading& heading, std::string_view cell, bool leftmost) {
    const bool named = is_time_name(heading.name);
    if (const auto stamp = parse_stamp(cell)) {
        const bool whole = stamp->has_date && stamp->since_midnight;
        return (whole ? 6 : 3) + (named ? 2 : 0);
    }
    if (unix_time(cell)) {
        return named ? 7 : (leftmost || name_key(heading.name).find("time") != std::string::npos ? 4 : 0);
    }
    // Training logs count their epochs.
    return named && parse_number(cell) ? (name_key(heading.name) == "epoch" ? 1 : 2) : 0;
}

bool choose_time(Header& header, const Cells& first, const std::string& time_column) {
    constexpr int chosen_by_option = 10;
    int best = 0;
    std::optional<std::size_t> date;
    std::optional<std::size_t> clock;
    for (std::size_t column = 0; column < std::min(first.size(), header.columns.size()); ++column) {
        const Heading& heading = header.columns[column];
        const auto stamp = parse_stamp(first[column]);
        const bool chosen =
            !time_column.empty() && lower_case(heading.name) == lower_case(parse_heading(time_column).name);
        const int score = chosen && (stamp || parse_number(first[column]))
                              ? chosen_by_option
                              : time_score(heading, first[column], column == 0);
        if (score > best) {
            best = score;
            header.time = column;
            header.names_time = chosen || is_time_name(heading.name);
        }
        const std::string key = name_key(heading.name);
        // Only its name tells the date 20260518 from a number.
        const bool is_date = stamp ? !stamp->since_midnight
                                   : is_one_of(key, "date day") && parse_stamp(std::string(first[column]) + " 0:00");
        date = !date && is_date ? column : date;
        if (is_one_of(key, "timezone tz zone utcoffset") && !zone_named_in(first[column]).empty()) {
            header.zone = column;
        }
        clock = !clock && stamp && !stamp->has_date ? column : clock;
    }
    if (date && clock && (header.time == date || header.time == clock)) {
        header.time = *date;
        header.clock = clock;
    }
    return best != 0;
}

} // namespace

std::size_t width_of(const Cells& row) {
    return static_cast<std::size_t>(
        std::find_if(row.rbegin(), row.rend(), [](std::string_view cell) { return !cell.empty(); }).base() -
        row.begin());
}

bool holds_date(const Cells& row) {
    return std::any_of(row.begin(), row.end(),
                       [](std::string_view cell) { return unix_time(cell) || parse_stamp(cell); });
}

bool names_time(const KeptRow& row, const std::string& time_column) {
    return std::any_of(row.cells.begin(), row.cells.end(), [&](const std::string& cell) {
        return is_time_name(cell) || (!cell.empty() && lower_case(cell) == lower_case(time_column));
    });
}

bool holds_names(const Cells& row) {
    const auto is_number = [](std::string_view cell) { return parse_number(cell).has_value(); };
    return !holds_date(row) &&
           (std::none_of(row.begin(), row.end(), is_number) || std::any_of(row.begin(), row.end(), is_time_name));
}

std::optional<Header> find_header(const std::vector<KeptRow>& above, const Cells& first,
                                  const std::string& time_column) {
    if (above.empty()) {
        return std::nullopt;
    }
    const HeaderRows rows = header_rows(above, time_column);
    Header header{headings(rows)};
    header.rows = 1U + (rows.groups != nullptr ? 1U : 0U) + (rows.units != nullptr ? 1U : 0U);
    const auto values = std::count_if(first.begin(), first.end(), [](std::string_view cell) {
        return is_gap(cell) || parse_number(cell) || parse_stamp(cell);
    });
    if (!choose_time(header, first, time_column)) {
        return std::nullopt;
    }
    // Without a name for the time, only a name over each value tells a header from a title.
    const std::size_t unnamed_time = header.columns[header.time].name.empty() ? 1 : 0;
    const bool fits = values >= 2 && filled_cells(rows.names->views()) + unnamed_time >= filled_cells(first);
    if (!fits && !(header.names_time && (values >= 2 || holds_date(first)))) {
        return std::nullopt;
    }
    const Heading& time = header.columns[header.time];
    for (const std::string_view unit :
         {std::string_view(time.unit), last_word(time.name), std::string_view(time.name)}) {
        header.exponent = header.exponent ? header.exponent : exponent_of_time_unit(unit);
    }
    return header;
}

} // namespace froom::sources::metrics
