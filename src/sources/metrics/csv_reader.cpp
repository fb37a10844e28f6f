// Finds the tables of a CSV file among its titles and remarks. Rows of names are held until a row of data shows
// whether they were a header.

#include "model/error.hpp"
#include "model/text.hpp"
#include "sources/metrics/csv_table.hpp"
#include "sources/metrics/readers.hpp"

#include <filesystem>

namespace froom::sources::metrics {
namespace {

/// The values of an option "[LABEL=]VALUE" that are meant for this file, those that name it first.
std::vector<std::string> values_for(const Request& request, const std::vector<std::string>& option) {
    std::vector<std::string> values;
    for (const std::string& entry : option) {
        const std::size_t mark = entry.rfind('=');
        const std::string label = entry.substr(0, mark);
        if (mark == std::string::npos) {
            values.push_back(entry);
        } else if (label == request.label || label == request.path ||
                   label == std::filesystem::path(request.path).filename()) {
            values.insert(values.begin(), entry.substr(mark + 1));
        }
    }
    return values;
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
                                                               Recorder(request.path),
                                                               TimeReader(request, conventions.order),
                                                               DecimalMark(conventions.decimal_mark),
                                                               host,
                                                               interleave_option(request)},
          rows_(request, advance) {}

    /// Returns the conventions that the file turned out to have, if it was read by others.
    std::optional<Conventions> read() {
        try {
            for (Cells cells; rows_.next(cells);) {
                take(cells);
            }
        } catch (const Damage& damage) {
            if (!request_.salvage) {
                throw;
            }
            file_.findings.note(Severity::loss, request_.label, damage.cause());
        }
        if (!table_) {
            refuse_file();
        }
        table_->finish();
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
        Recording recording = std::move(file_.recorder).finish("CSV", file_.times.timing(), pass);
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
        if (width_of(cells) == 0 || (names_.empty() && take_data(cells))) {
            return;
        }
        const bool dated = holds_date(cells);
        if (take_title(cells) || (cells.size() == 1 && !dated)) {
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

    /// Reads a row of pairs such as "Host:","n1", with which dstat begins.
    bool take_title(const Cells& cells) {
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
        }
        return true;
    }

    [[nodiscard]] std::optional<Header> header_from_option(const Cells& first) const {
        for (const std::string& list : values_for(request_, request_.options.columns)) {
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

    void start_table(const Cells& first) {
        auto header = find_header(names_, first, request_.options.time_column);
        if (header && table_ && !header->names_time && is_remark(*header)) {
            return;
        }
        if (header) {
            text_rows_ -= header->rows;
        } else if (table_ || !(header = header_from_option(first))) {
            return;
        }
        if (table_) {
            table_->finish();
        }
        const bool sadf = is_sadf(*header);
        if (sadf) {
            correct_sadf_header(*header);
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
            fail("{} {}. CSV needs rows with a time and numbers, separated by commas, semicolons, tabs or bars.", path,
                 text_rows_ + strays_ == 0 ? "is empty"
                                           : "has no rows of data, and is in no other format that froom-mpi reads");
        }
        const Cells row = last_stray_->views();
        if (names_.empty() || holds_date(row)) {
            fail("{}, line {}: the table has no header. Name its {} columns, as in --columns '{}=time,load [%],...'.",
                 path, first_stray_line_, width_of(row), request_.label);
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
