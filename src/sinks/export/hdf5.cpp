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
            read_cells(chunk, column);
            if (chunk.size() != 0) {
                encoded.push_back(is_text(column) ? to_bytes(cells_) : filtered(chunk, column));
            }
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
            std::map<std::uint64_t, std::string> known;
            for (const std::uint64_t cell : from_bytes<std::vector<std::uint64_t>>(chunk[at])) {
                const auto [entry, is_new] = known.try_emplace(cell);
                if (is_new) {
                    entry->second = legend_.catalog.name_of(column, cell);
                }
                texts.push_back(entry->second.c_str());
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

    /// Collective: the cells as they are shown.
    void read_cells(const Chunk& chunk, const Column& column) {
        chunk.read(column, cells_);
        if (column.unit() == "ns") {
            const TimeMap scale = column.holds == Holds::time ? legend_.time : legend_.duration;
            std::transform(cells_.begin(), cells_.end(), cells_.begin(), [&](Ticks cell) { return scale(cell); });
        } else if (column.holds == Holds::location) {
            location_ids_.learn(legend_.context.world, cells_,
                                [&](std::uint64_t cell) { return legend_.catalog.id_of_location(cell); });
            std::transform(cells_.begin(), cells_.end(), cells_.begin(),
                           [&](std::uint64_t cell) { return location_ids_[cell]; });
        }
    }

    /// HDF5's shuffle puts the first bytes of all cells first, then the second. A last chunk is stored at full size.
    Bytes filtered(const Chunk& chunk, const Column& column) {
        cells_.resize(rows_per_chunk(chunk.table_rows));
        const std::uint64_t first = cells_.front();
        std::uint64_t varying = 0;
        for (const std::uint64_t cell : cells_) {
            varying |= cell ^ first;
        }
        shuffled_.resize(cells_.size() * width_of(column));
        char* out = shuffled_.data();
        for (unsigned shift = 0; shift < 8 * width_of(column); shift += 8) {
            const auto byte_of = [shift](std::uint64_t cell) { return static_cast<char>(cell >> shift); };
            out = byte_of(varying) == 0 ? std::fill_n(out, cells_.size(), byte_of(first))
                                        : std::transform(cells_.begin(), cells_.end(), out, byte_of);
        }
        return deflater_.zlib_stream(shuffled_);
    }

    void close_columns() {
        for (Hdf5Id& column : columns_) {
            file_->close(column);
        }
        columns_.clear();
    }

    const Legend& legend_;
    Glossary<std::uint64_t> location_ids_;
    Deflater deflater_;
    std::vector<std::uint64_t> cells_;
    Bytes shuffled_;
    std::optional<Hdf5File> file_;
    const Schema* schema_ = nullptr;
    std::vector<Hdf5Id> columns_;
};

} // namespace

std::unique_ptr<Format> hdf5_format(const Legend& legend) {
    return std::make_unique<Hdf5Format>(legend);
}

} // namespace froom::sinks::data
