// Finds the tables of a CSV file among its titles and remarks. Rows of names are held until a row of data shows
// whether they were a header.

#include "model/error.hpp"
#include "model/text.hpp"
#include "sources/metrics/csv_table.hpp"
#include "sources/metrics/likwid.hpp"
#include "sources/metrics/readers.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <filesystem>

namespace froom::sources::metrics {
namespace {

/// The values of an option "[LABEL=]VALUE" that are meant for this file, those that name it first.
std::vector<std::string> values_for(const Request& request, const std::vector<std::string>& option,
                                    bool only_by_name = false) {
    std::vector<std::string> values;
    for (const std::string& entry : option) {
        const std::size_t mark = entry.rfind('=');
        const std::string label = entry.substr(0, mark);
        if (mark != std::string::npos && (label == request.label || label == request.path ||
                                          label == std::filesystem::path(request.path).filename())) {
            values.insert(values.begin(), entry.substr(mark + 1));
        } else if (mark == std::string::npos && !only_by_name) {
            values.push_back(entry);
        }
    }
    return values;
}

/// A line of dashes, such as underlines a header.
bool is_ruler(const Cells& row) {
    const std::string_view first = row[row[0].empty() && row.size() > 1 ? 1 : 0];
    return first.size() > 2 && std::all_of(row.begin(), row.end(), [](std::string_view cell) {
               return cell.find_first_not_of("-=+: ") == std::string_view::npos;
           });
}

std::uint64_t interleave_option(const Request& request) {
    const auto values = values_for(request, request.options.interleave);
    const std::int64_t count = values.empty() ? 1 : parse_decimal(values.front(), 0).value_or(0);
    if (count < 1) {
        fail<UsageError>("--interleave is a number of devices, not {}.", shown(values.front()));
    }
    return static_cast<std::uint64_t>(count);
}

char decimal_option(const std::string& text) {
    const std::string word = lower_case(text);
    if (!word.empty() && !is_one_of(word, "point comma . ,")) {
        fail<UsageError>("--decimal is point or comma, not {}.", shown(text));
    }
    return word.empty() ? '\0' : (is_one_of(word, "point .") ? '.' : ',');
}

/// What one reading of a file passes to the next.
struct Conventions {
    std::optional<DateOrder> order;
    char decimal_mark = 0;
};

class CsvReader {
public:
    CsvReader(const Request& request, const std::string& host, const Conventions& conventions,
              const std::function<void(std::uint64_t)>& advance)
        : request_(request), host_given_(!host.empty()), file_{request,
                                                               Recorder(request),
                                                               TimeReader(request, conventions.order),
                                                               DecimalMark(conventions.decimal_mark),
                                                               host,
                                                               interleave_option(request)},
          rows_(request, advance) {}

    /// Returns the conventions that the file turned out to have, if it was read by others.
    std::optional<Conventions> read() {
        salvaging(request_, file_.findings, [&] {
            for (Cells cells; rows_.next(cells);) {
                take(cells);
            }
        });
        if (table_) {
            table_->finish();
        } else if (file_.values == 0) {
            refuse_file();
        }
        const Conventions found{file_.times.order_for_second_reading(),
                                file_.decimal.for_second_reading(request_.path, rows_.separator())};
        return found.order || found.decimal_mark != 0 ? std::optional(found) : std::nullopt;
    }

    Recording finish(Pass& pass) && {
        Findings& findings = file_.findings;
        const std::string& label = request_.label;
        if (file_.values == 0) {
            fail("{} has times, but no column of numbers to make a metric of.", request_.path);
        }
        Recording recording = std::move(file_.recorder).finish("CSV", pass);
        recording.catalogue.timing = file_.times.timing(recording.span());
        for (const auto& [what, skipped] : file_.text) {
            skipped.report(findings, label, what + " that are no numbers");
        }
        findings.count(Severity::notice, label, "cells without a value, left as gaps", file_.gaps);
        file_.times.report(findings);
        timeless_.report(findings, label, "rows without a readable time");
        findings.count(Severity::notice, label, "titles and other lines outside the tables, skipped", text_rows_);
        findings.count(Severity::warning, label,
                       "values that repeat a time of their metric; if rows belong to several devices in turn, give "
                       "--interleave N",
                       recording.repeats);
        findings.count(Severity::warning, label, "whole numbers beyond 2^53 among fractions, rounded",
                       recording.rounded);
        pass.findings.merge(findings);
        return recording;
    }

private:
    void take(Cells& cells) {
        if (std::exchange(after_empty_row_, width_of(cells) == 0) && is_timed_header(cells)) {
            cells[0] = "time";
        }
        if (after_empty_row_ || (names_.empty() && take_data(cells)) || take_likwid(cells)) {
            return;
        }
        const bool dated = holds_date(cells);
        if (take_banner(cells) || take_title(cells) || is_ruler(cells) || (cells.size() == 1 && !dated)) {
            ++text_rows_;
        } else if (holds_names(cells)) {
            constexpr std::size_t most_held = 4;
            names_.erase(names_.begin(), names_.begin() + (names_.size() == most_held ? 1 : 0));
            names_.emplace_back(cells, rows_.line());
            ++text_rows_;
        } else if (start_table(cells); take_data(cells)) {
            names_.clear();
        } else {
            skip(cells, dated);
        }
    }

    bool take_data(Cells& cells) { return table_ && table_->take(cells, rows_.line(), rows_.unfinished()); }

    /// sysstat's tools print the time of day in place of the first name.
    [[nodiscard]] bool is_timed_header(const Cells& cells) const {
        return rows_.aligned() && cells.size() > 2 && parse_stamp(cells[0]) &&
               holds_names({cells.begin() + 1, cells.end()});
    }

    bool take_likwid(const Cells& cells) {
        if (table_ || rows_.aligned() || !values_for(request_, request_.options.columns, true).empty()) {
            return false;
        }
        if (LikwidTimeline::begins_with(cells)) {
            likwid_.emplace(file_, cells);
            return true;
        }
        if (!likwid_ || likwid_->take(cells, rows_.line())) {
            return likwid_.has_value();
        }
        if (file_.values != 0) {
            timeless_.add(cells[0], rows_.line());
        }
        return file_.values != 0;
    }

    /// sysstat's tools name the host and the day above their tables: "Linux 6.1.0 (n1) 05/18/2026 _x86_64_ (8 CPU)".
    bool take_banner(const Cells& cells) {
        static const RE2 banner(R"(Linux +\S+ +\((\S+)\) +(\S+).*)");
        std::string host;
        std::string day;
        if (!cells[0].starts_with("Linux") ||
            !RE2::FullMatch(printable(fmt::format("{}", fmt::join(cells, " "))), banner, &host, &day)) {
            return false;
        }
        file_.host = host_given_ ? file_.host : host;
        file_.times.set_first_day(day);
        return true;
    }

    /// Reads what a title says of the time zone, and a row of pairs such as "Host:","n1", with which dstat begins.
    bool take_title(const Cells& cells) {
        static const RE2 about_zone(R"((?i)(?:time[ _]?zone|\btz\b|\btime(?:stamp)?s (?:are|in)\b)(.*))");
        if (std::string rest; !table_ &&
                              RE2::PartialMatch(fmt::format("{}", fmt::join(cells, " ")), about_zone, &rest) &&
                              !zone_named_in(rest).empty()) {
            title_zone_ = zone_named_in(rest);
        }
        if (cells[0].starts_with("Dstat ")) {
            dialect_ = Dialect::dstat;
        }
        if (!cells[0].ends_with(':')) {
            return false;
        }
        if (cells[0] == "Host:" && cells.size() > 1 && !host_given_) {
            file_.host = printable(cells[1]);
        }
        if (const auto date = cells[0] == "Cmdline:" ? parse_stamp(cells[width_of(cells) - 1]) : std::nullopt) {
            file_.times.set_start(date->days[0].value_or(Day()));
            title_zone_ = date->zone;
        }
        return true;
    }

    [[nodiscard]] std::optional<Header> header_from_option(const Cells& first, bool only_by_name) const {
        for (const std::string& list : values_for(request_, request_.options.columns, only_by_name)) {
            Cells names;
            split_row(list, ',', names);
            if (names.size() >= width_of(first) && names.size() <= first.size()) {
                return find_header({{names, 0}}, first, request_.options.time_column);
            }
        }
        return std::nullopt;
    }

    /// Within a table, a line of text may merely have the right width. A header renames no time that stays in place.
    [[nodiscard]] bool is_remark(const Header& found) const {
        const Header& current = table_->header();
        return found.time == current.time && found.columns.size() == current.columns.size() &&
               found.columns[found.time].name != current.columns[current.time].name;
    }

    /// The header that the file has above this row.
    std::optional<Header> own_header(const Cells& first) {
        if (rows_.aligned()) {
            // Without a name over each cell, there is no telling which belongs to which.
            std::erase_if(names_, [&](const KeptRow& row) { return row.cells.size() != first.size(); });
        }
        auto header = find_header(names_, first, request_.options.time_column);
        return header && table_ && !header->names_time && is_remark(*header) ? std::nullopt : header;
    }

    void start_table(const Cells& first) {
        auto header = own_header(first);
        if (!header && table_) {
            return;
        }
        text_rows_ -= header ? header->rows : 0;
        // Columns that are meant for all files without a header leave a sound one alone.
        const bool sound = header && header->columns.size() >= width_of(first);
        if (auto given = header_from_option(first, sound)) {
            header = std::move(given);
        } else if (!header) {
            return;
        } else if (header_from_option(first, false)) {
            file_.findings.note(Severity::notice, request_.label,
                                "the file's own header is used; --columns LABEL=A,B,... replaces it");
        }
        const Heading& time = header->columns[header->clock.value_or(header->time)];
        const std::string zone = zone_named_in(time.name + " " + time.unit);
        if (!header->zone) {
            file_.times.set_zone(zone.empty() ? title_zone_ : zone);
        }
        const bool sadf = is_sadf(*header);
        if (sadf) {
            correct_sadf_header(*header);
        }
        if (table_ && table_->goes_on_under(*header)) {
            return;
        }
        if (table_) {
            table_->finish();
        }
        table_.emplace(file_, std::move(*header), sadf ? Dialect::sadf : dialect_);
    }

    /// A row with numbers or a date that belongs to no table.
    void skip(const Cells& cells, bool dated) {
        constexpr std::uint64_t most_before_a_table = 1000;
        const bool has_number = std::any_of(cells.begin(), cells.end(), [](auto cell) { return parse_number(cell); });
        const bool under_header = std::any_of(names_.begin(), names_.end(), [&](const KeptRow& row) {
            return names_time(row, request_.options.time_column);
        });
        if (!table_ && !under_header && !(dated && has_number)) {
            ++text_rows_;
        } else {
            timeless_.add(cells[table_ ? std::min(table_->header().time, cells.size() - 1) : 0], rows_.line());
        }
        if (!table_) {
            last_stray_.emplace(cells, rows_.line());
            first_stray_line_ = first_stray_line_ == 0 ? rows_.line() : first_stray_line_;
            if (++strays_ > most_before_a_table) {
                refuse_file();
            }
        }
    }

    [[noreturn]] void refuse_file() const {
        const std::string& path = request_.path;
        if (!last_stray_ || width_of(last_stray_->views()) < 2) {
            fail(
                "{} {}. CSV needs rows with a time and numbers, separated by commas, semicolons, tabs, bars or blanks.",
                path,
                text_rows_ + strays_ == 0 ? "is empty"
                                          : "has no rows of data, and is in no other format that froom-mpi reads");
        }
        const Cells row = last_stray_->views();
        if (names_.empty() || holds_date(row)) {
            fail("{}, line {}: the table has no header{}. Name its {} columns, as in --columns '{}=time,load [%],...'.",
                 path, first_stray_line_, rows_.aligned() ? " with one word over each column" : "", width_of(row),
                 request_.label);
        }
        fail("{}, line {}: no column holds a time that can be read; the row begins with {}. Write times as "
             "2026-05-18T10:07:03Z or in Unix seconds, or name a column of elapsed time with --time-column.",
             path, last_stray_->line, shown(row.front()));
    }

    const Request& request_;
    bool host_given_;
    CsvFile file_;
    CsvRows rows_;
    Dialect dialect_ = Dialect::plain;
    std::vector<KeptRow> names_;
    std::optional<CsvTable> table_;
    std::optional<LikwidTimeline> likwid_;
    std::string title_zone_;
    bool after_empty_row_ = true;
    std::uint64_t text_rows_ = 0;
    Skipped timeless_;
    // Rows of data before any table, which show what is wrong if none comes.
    std::uint64_t strays_ = 0;
    std::uint64_t first_stray_line_ = 0;
    std::optional<KeptRow> last_stray_;
};

} // namespace

Recording read_csv(const Request& request, const std::string& host, Pass& pass) {
    const char given_mark = decimal_option(request.options.decimal);
    std::optional<CsvReader> reader(std::in_place, request, host, Conventions{{}, given_mark}, pass.advance);
    if (auto found = reader->read()) {
        found->decimal_mark = found->decimal_mark == 0 ? given_mark : found->decimal_mark;
        reader.emplace(request, host, *found, [&](std::uint64_t) { pass.advance(0); }).read();
    }
    return std::move(*reader).finish(pass);
}

} // namespace froom::sources::metrics
