#include "io/file.hpp"
#include "model/text.hpp"
#include "sinks/export/format.hpp"

#include <fmt/compile.h>

namespace froom::sinks::data {
namespace {

/// A CSV file has no other table to look things up in, so an id is followed by its name, and a unit is part of the
/// heading.
class CsvFormat final : public Format {
public:
    explicit CsvFormat(const Legend& legend) : legend_(legend) {}

    Encoded encode(const Chunk& chunk) override {
        const std::vector<Column>& columns = chunk.schema.columns;
        glossaries_.resize(columns.size());
        std::vector<std::uint64_t> cells;
        for (std::size_t at = 0; at < columns.size(); ++at) {
            if (columns[at].holds >= Holds::text) {
                chunk.read(columns[at], cells);
                glossaries_[at].learn(legend_.context.world, cells,
                                      [&](std::uint64_t cell) { return cells_for(columns[at], cell); });
            }
        }
        fmt::memory_buffer text;
        const std::string line_end = fmt::format("{}\n", schema_version);
        for (std::size_t row = 0, rows = chunk.size(); row < rows; ++row) {
            for (std::size_t at = 0; at < columns.size(); ++at) {
                const std::uint64_t cell = chunk.cell(row, columns[at]);
                columns[at].holds >= Holds::text ? text.append(glossaries_[at][cell])
                                                 : put_number(text, columns[at], cell);
            }
            text.append(line_end);
        }
        return {fmt::to_string(text)};
    }

    void create(const std::string& path) override { file_ = io::File::create(path); }

    void begin_table(const Schema& schema, std::uint64_t rows) override {
        constexpr std::uint64_t spreadsheet_rows = std::uint64_t{1} << 20U;
        if (rows >= spreadsheet_rows) {
            legend_.context.findings.note(Severity::notice, "",
                                          fmt::format("the table has {}, and a spreadsheet shows only the first {}.",
                                                      counted(rows, "row"), grouped(spreadsheet_rows - 1)));
        }
        std::string header;
        for (const Column& column : schema.columns) {
            header += fmt::format("{}{},", column.name, column.unit() == "ns" ? "_ns" : "");
            header += column.target().empty() ? "" : fmt::format("{}_name,", column.name);
            header += column.holds == Holds::metric ? "unit,scope," : "";
        }
        file_->write(header + "schema_version\n");
    }

    void write(std::uint64_t /*first_row*/, const Encoded& chunk) override { file_->write(chunk.front()); }
    void finish() override { file_->close(); }

private:
    void put_number(fmt::memory_buffer& text, const Column& column, std::uint64_t cell) const {
        if (column.holds == Holds::real) {
            fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), std::bit_cast<double>(cell));
        } else if (cell == undefined64 && column.size < sizeof cell) {
            text.append(std::string_view("-1,"));
        } else {
            const TimeMap& scale = column.holds == Holds::time ? legend_.time : legend_.duration;
            fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), column.unit() == "ns" ? scale(cell) : cell);
        }
    }

    /// On the root: all that stands for a text or a reference.
    [[nodiscard]] std::string cells_for(const Column& column, std::uint64_t cell) const {
        const Catalog& catalog = legend_.catalog;
        std::string cells;
        if (!column.target().empty()) {
            const std::uint64_t id = column.holds == Holds::location ? catalog.id_of_location(cell) : cell;
            cells = cell == undefined64 ? "-1," : fmt::format("{},", id);
        }
        cells += csv_text(catalog.name_of(column, cell)) + ',';
        if (column.holds == Holds::metric) {
            const MetricRow& metric = catalog.metrics[cell];
            cells += csv_text(catalog.texts[metric.unit]) + ',' + csv_text(catalog.texts[metric.scope]) + ',';
        }
        return cells;
    }

    const Legend& legend_;
    std::vector<Glossary<std::string>> glossaries_; // by column
    std::optional<io::File> file_;
};

} // namespace

std::unique_ptr<Format> csv_format(const Legend& legend) {
    return std::make_unique<CsvFormat>(legend);
}

} // namespace froom::sinks::data
