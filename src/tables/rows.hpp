#pragma once

#include "io/scratch.hpp"
#include "parallel/world.hpp"
#include "tables/schema.hpp"

#include <span>

namespace froom::tables {

/// A table is cut into chunks by row number alone, so its encoding never depends on the ranks.
inline constexpr std::size_t chunk_rows = std::size_t{1} << 15U;

/// Consecutive rows of a table.
struct Chunk {
    const Schema& schema;
    std::uint64_t table_rows = 0;
    std::uint64_t first = 0;
    Bytes bytes;

    [[nodiscard]] std::size_t size() const { return bytes.size() / schema.row_size; }

    template <class Row>
    [[nodiscard]] Row row(std::size_t at) const {
        Row found;
        std::memcpy(&found, bytes.data() + at * sizeof found, sizeof found);
        return found;
    }

    [[nodiscard]] std::uint64_t cell(std::size_t at, const Column& column) const {
        return cell_at(bytes.data() + at * schema.row_size + column.offset, column.size);
    }

    /// The bits of a cell of 1, 4 or 8 bytes. One of 4 that is UNDEFINED has all 64 set.
    static std::uint64_t cell_at(const char* from, std::size_t size) {
        if (size == sizeof(std::uint32_t)) {
            std::uint32_t narrow = 0;
            std::memcpy(&narrow, from, sizeof narrow);
            return narrow == undefined32 ? undefined64 : narrow;
        }
        if (size == 1) {
            return static_cast<std::uint8_t>(*from);
        }
        std::uint64_t wide = 0;
        std::memcpy(&wide, from, sizeof wide);
        return wide;
    }

    /// All cells of a column.
    void read(Column column, std::vector<std::uint64_t>& cells) const {
        cells.resize(size());
        const char* const rows = bytes.data();
        const std::size_t step = schema.row_size;
        std::size_t offset = column.offset;
        for (std::uint64_t& cell : cells) {
            cell = cell_at(rows + offset, column.size);
            offset += step;
        }
    }
};

/// A chunk in the form of a file format, in as many parts as that likes.
using Encoded = std::vector<Bytes>;

/// The rows of one table, spread over the ranks. They come in runs, and the table is its runs by ascending key.
class Rows {
public:
    explicit Rows(const Schema& schema) : schema_(schema) {}

    [[nodiscard]] const Schema& schema() const { return schema_; }

    /// A rank adds rows by ascending key, and no two ranks use the same key. Returns a handle for `replace`.
    template <class Row>
    std::uint64_t add(std::uint64_t key, const Row& row) {
        return add_all(key, std::span<const Row>(&row, 1));
    }
    /// At least one. Their handles are `sizeof(Row)` apart, and the first is returned.
    template <class Row>
    std::uint64_t add_all(std::uint64_t key, std::span<const Row> rows) {
        if (runs_.empty() || runs_.back().key != key) {
            runs_.push_back({key, 0, 0});
        }
        runs_.back().rows += rows.size();
        return scratch_.append(rows.data(), rows.size_bytes());
    }

    template <class Row>
    void replace(std::uint64_t handle, const Row& row) {
        scratch_.write(handle, &row, sizeof row);
    }

    /// Changes each of this rank's rows.
    template <class Row, class Change>
    void change_each(Change change) {
        for (std::uint64_t handle = 0; handle < scratch_.size(); handle += sizeof(Row)) {
            Row row;
            scratch_.read(handle, &row, sizeof row);
            change(row);
            replace(handle, row);
        }
    }

    /// Collective, after the last `add`: numbers the rows, and returns how many there are.
    std::uint64_t number(parallel::World& world);

    /// Collective, after `number`: the ranks take turns to encode the chunks, and the root writes them in order, each
    /// with the number of its first row. `encode` may be collective: a rank whose turn it is not gets an empty chunk.
    void deliver(parallel::World& world, const std::function<Encoded(const Chunk&)>& encode,
                 const std::function<void(std::uint64_t, const Encoded&)>& write) const;

private:
    struct Run {
        std::uint64_t key = 0;
        std::uint64_t rows = 0;
        std::uint64_t first = 0; // within the table
    };
    /// Rows for one chunk, each stretch with the number of its first.
    using Stretches = std::vector<std::pair<std::uint64_t, Bytes>>;
    /// How far a rank has got in its own rows.
    struct Cursor {
        std::size_t run = 0;
        std::uint64_t rows_of_run = 0;
        std::uint64_t offset = 0;
    };

    /// This rank's rows between `begin` and `end`, by chunk, counted from `begin`.
    std::map<int, Stretches> take(Cursor& cursor, std::uint64_t begin, std::uint64_t end) const;
    [[nodiscard]] Chunk assemble(std::uint64_t first, std::map<int, Stretches> inbox) const;

    const Schema& schema_;
    io::Scratch scratch_;
    std::vector<Run> runs_;
    std::uint64_t total_ = 0;
};

} // namespace froom::tables
