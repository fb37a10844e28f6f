#include "sinks/export/deflate.hpp"
#include "sinks/export/format.hpp"
#include "sinks/export/hdf5_file.hpp"

namespace froom::sinks::data {
namespace {

/// A group for each table and a dataset for each column. The ranks filter the chunks themselves and the root stores
/// them as they are, so compression is parallel although the library is serial.
class Hdf5Format final : public Format {
public:
    explicit Hdf5Format(const Legend& legend) : legend_(legend) {}

    Encoded encode(const Chunk& chunk) override {
        Encoded encoded;
        for (const Column& column : chunk.schema.columns) {
            encoded.push_back(is_text(column) ? text_ids(chunk, column) : filtered(chunk, column));
        }
        return encoded;
    }

    void create(const std::string& path) override {
        const Hdf5Id& root = file_.emplace(path).root();
        file_->set_text(root, "format", format_name);
        file_->set_number(root, "schema_version", std::int64_t{schema_version});
        file_->set_number(root, "ticks_per_second", legend_.ticks_per_second);
        if (legend_.origin_ticks) {
            file_->set_number(root, "origin_ticks", *legend_.origin_ticks);
        }
        if (legend_.origin_wall_clock) {
            file_->set_number(root, "origin_unix_ns", *legend_.origin_wall_clock);
        }
    }

    void begin_table(const Schema& schema, std::uint64_t rows) override {
        close_columns();
        schema_ = &schema;
        const Hdf5Id group = file_->add_group(std::string(schema.name).c_str());
        file_->set_text(group, "description", schema.description);
        for (const Column& column : schema.columns) {
            const Hdf5Id& dataset = columns_.emplace_back(
                file_->add_column(group, column.name, type_of(column), rows, rows_per_chunk(rows)));
            file_->set_text(dataset, "description", column.description);
            if (const std::string_view unit = column.unit(); !unit.empty()) {
                file_->set_text(dataset, "units", unit);
            }
            if (!column.target().empty()) {
                file_->set_text(dataset, "references", "/" + std::string(column.target()) + "/id");
            }
        }
    }

    void write(std::uint64_t first_row, const Encoded& chunk) override {
        for (std::size_t at = 0; at < columns_.size(); ++at) {
            const Column& column = schema_->columns[at];
            if (!is_text(column)) {
                file_->write_chunk(columns_[at], first_row, chunk[at]);
                continue;
            }
            std::vector<const char*> texts;
            std::map<std::uint32_t, std::string> words;
            for (const Ref<String> ref : from_bytes<std::vector<Ref<String>>>(chunk[at])) {
                texts.push_back(column.word == nullptr
                                    ? legend_.catalog.texts[ref].data()
                                    : words.try_emplace(ref.id, column.word(ref.id)).first->second.c_str());
            }
            file_->write_texts(columns_[at], first_row, texts);
        }
    }

    void finish() override {
        close_columns();
        file_->close();
    }

private:
    static bool is_text(const Column& column) { return column.holds == Holds::text || column.holds == Holds::word; }

    static std::size_t rows_per_chunk(std::uint64_t table_rows) {
        return std::clamp<std::uint64_t>(table_rows, 1, chunk_rows);
    }

    /// In bytes, within the file.
    static std::size_t width_of(const Column& column) {
        return column.holds == Holds::region || column.holds == Holds::communicator ? 4 : 8;
    }

    [[nodiscard]] hid_t type_of(const Column& column) const {
        if (is_text(column)) {
            return file_->text_type();
        }
        if (column.holds == Holds::real) {
            return H5T_IEEE_F64LE;
        }
        if (column.holds == Holds::location || column.holds == Holds::location_id || column.holds == Holds::bytes) {
            return H5T_STD_U64LE;
        }
        return width_of(column) == 4 ? H5T_STD_I32LE : H5T_STD_I64LE;
    }

    static Bytes text_ids(const Chunk& chunk, const Column& column) {
        std::vector<Ref<String>> refs;
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            refs.emplace_back(chunk.cell(row, column));
        }
        return to_bytes(refs);
    }

    /// HDF5's shuffle puts the first bytes of all cells first, then the second. A last chunk is stored at full size.
    [[nodiscard]] Bytes filtered(const Chunk& chunk, const Column& column) const {
        std::vector<std::uint64_t> cells(rows_per_chunk(chunk.table_rows));
        for (std::size_t row = 0, rows = chunk.size(); row < rows; ++row) {
            cells[row] = legend_.shown(column.holds, chunk.cell(row, column));
        }
        Bytes shuffled(cells.size() * width_of(column), '\0');
        auto out = shuffled.begin();
        for (unsigned shift = 0; out != shuffled.end(); shift += 8) {
            out = std::transform(cells.begin(), cells.end(), out,
                                 [shift](std::uint64_t cell) { return static_cast<char>(cell >> shift); });
        }
        return zlib_stream(shuffled);
    }

    void close_columns() {
        for (Hdf5Id& column : columns_) {
            file_->close(column);
        }
        columns_.clear();
    }

    const Legend& legend_;
    std::optional<Hdf5File> file_;
    const Schema* schema_ = nullptr;
    std::vector<Hdf5Id> columns_;
};

} // namespace

std::unique_ptr<Format> hdf5_format(const Legend& legend, Findings& /*findings*/) {
    return std::make_unique<Hdf5Format>(legend);
}

} // namespace froom::sinks::data
