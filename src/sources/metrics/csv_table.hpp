#pragma once

#include "sources/metrics/csv_layout.hpp"
#include "sources/metrics/time_reader.hpp"

#include <map>

namespace froom::sources::metrics {

/// Things of one kind that were left out, and the first of them.
struct Skipped {
    std::uint64_t count = 0;
    std::string first;

    void add(std::string_view cell, std::uint64_t line);
    /// As a warning: "WHAT (the first: 'CELL' on line 7), skipped".
    void report(Findings& findings, const std::string& label, std::string_view what) const;
};

/// Learns a file's decimal mark from its numbers. Those that could have either, such as 1,234, are read by `assumed`.
class DecimalMark {
public:
    /// `settled` is '.', ',' or 0.
    explicit DecimalMark(char settled) : settled_(settled) {}

    [[nodiscard]] char assumed() const { return settled_ == 0 ? '.' : settled_; }
    void observe(const Number& number, std::string_view cell, std::uint64_t line);
    /// 0 if the numbers were read rightly. Throws if the mark is still open.
    [[nodiscard]] char for_second_reading(const std::string& path, char separator) const;

private:
    char settled_;
    bool proved_point_ = false;
    bool proved_comma_ = false;
    bool doubted_comma_ = false;
    std::string first_doubt_;
    std::uint64_t doubt_line_ = 0;
};

/// What the tables of one file share.
struct CsvFile {
    /// Counts a cell that is none as a gap or in `others`.
    std::optional<Number> number_in(std::string_view cell, std::uint64_t line, Skipped& others) {
        auto number = parse_number(cell, decimal.assumed());
        if (number) {
            decimal.observe(*number, cell, line);
            ++values;
        } else if (is_gap(cell)) {
            ++gaps;
        } else {
            others.add(cell, line);
        }
        return number;
    }

    const Request& request;
    Recorder recorder;
    TimeReader times;
    DecimalMark decimal;
    /// For rows that name no host.
    std::string host;
    /// Rows belong to this many devices in turn.
    std::uint64_t interleave = 1;
    std::uint64_t values = 0;
    std::uint64_t gaps = 0;
    /// What was no number, by what a warning calls it.
    std::map<std::string, Skipped> text;
    Findings findings;
};

/// Records the rows under one header. The first are held back until they show what the columns are for.
class CsvTable {
public:
    CsvTable(CsvFile& file, Header header, Dialect dialect);

    /// False if the row has no time.
    bool take(Cells& cells, std::uint64_t line, bool unfinished);
    void finish();

    [[nodiscard]] const Header& header() const { return header_; }
    /// Whether a header is only this table's again, as monitors repeat it.
    [[nodiscard]] bool goes_on_under(const Header& header) const { return header == header_ && host_ == file_.host; }

private:
    struct Column {
        /// The unit of the last cell, and the quantity that goes with it.
        std::string unit;
        std::optional<std::uint32_t> quantity;
        Skipped* text = nullptr;
    };

    std::optional<Ticks> time_of(const Cells& cells, std::uint64_t line);
    /// Gives the row one cell for each column. False if it is to be skipped.
    bool fit(Cells& cells, std::uint64_t line, bool unfinished);
    void release_sample();
    void record(Ticks time, const Cells& cells, std::uint64_t line);
    void record_long_form(Ticks time, const Cells& cells, std::uint64_t line);
    /// Without a number, it adds a gap.
    void add(std::uint32_t quantity, Ticks time, const Cells& cells, const std::optional<Number>& number);
    [[nodiscard]] Subject subject_of(const Cells& cells) const;
    std::optional<std::uint32_t> series_of(const Cells& cells, bool may_add);

    CsvFile& file_;
    Header header_;
    Dialect dialect_;
    /// The file's, when this table began.
    std::string host_;
    /// The columns up to the last that has a name.
    std::size_t named_width_ = 0;
    std::vector<TimedRow> sample_;
    std::size_t sample_bytes_ = 0;
    std::optional<TableLayout> layout_;
    /// By `TableLayout::measured`.
    std::vector<Column> columns_;
    // By the cells that name them.
    std::unordered_map<std::string, std::uint32_t> series_;
    std::unordered_map<std::string, std::uint32_t> long_quantities_;
    std::uint64_t rows_ = 0;
    std::optional<std::uint32_t> row_series_;
    std::string zone_cell_;
    /// Reused, so that a row allocates nothing.
    std::string text_;

    std::uint64_t remarks_ = 0;
    std::uint64_t short_rows_ = 0;
    Skipped cut_rows_;
    Skipped& long_text_;
};

} // namespace froom::sources::metrics
