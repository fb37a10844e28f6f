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
    CsvFormat(const Legend& legend, Findings& findings)
        : legend_(legend), findings_(findings), texts_(legend.catalog.texts, csv_text) {}

    Encoded encode(const Chunk& chunk) override {
        fmt::memory_buffer text;
        const std::string line_end = fmt::format("{}\n", schema_version);
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            for (const Column& column : chunk.schema.columns) {
                put_cell(text, column, chunk.cell(row, column));
            }
            text.append(line_end);
        }
        return {fmt::to_string(text)};
    }

    void create(const std::string& path) override { file_ = io::File::create(path); }

    void begin_table(const Schema& schema, std::uint64_t rows) override {
        constexpr std::uint64_t spreadsheet_rows = std::uint64_t{1} << 20U;
        if (rows >= spreadsheet_rows) {
            findings_.note(Severity::notice, "",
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
    void put_text(fmt::memory_buffer& text, Ref<String> ref) {
        text.append(texts_[ref]);
        text.push_back(',');
    }

    void put_cell(fmt::memory_buffer& text, const Column& column, std::uint64_t cell) {
        if (column.holds == Holds::text) {
            put_text(text, Ref<String>(cell));
        } else if (column.holds == Holds::word) {
            text.append(csv_text(column.word(cell)) + ',');
        } else if (column.holds == Holds::real) {
            fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), std::bit_cast<double>(cell));
        } else if (cell == undefined64 && (column.size < sizeof cell || column.holds == Holds::location)) {
            text.append(std::string_view("-1,"));
        } else {
            fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), legend_.shown(column.holds, cell));
        }
        if (!column.target().empty()) {
            put_text(text, legend_.catalog.name_of(column.holds, cell));
        }
        if (column.holds == Holds::metric) {
            put_text(text, legend_.catalog.metrics[cell].unit);
            put_text(text, legend_.catalog.metrics[cell].scope);
        }
    }

    const Legend& legend_;
    Findings& findings_;
    QuotedTexts texts_;
    std::optional<io::File> file_;
};

} // namespace

std::unique_ptr<Format> csv_format(const Legend& legend, Findings& findings) {
    return std::make_unique<CsvFormat>(legend, findings);
}

} // namespace froom::sinks::data
