#include "tables/rows.hpp"

namespace froom::tables {

std::uint64_t Rows::number(parallel::World& world) {
    auto by_rank = world.gather(std::move(runs_));
    std::vector<Run*> all;
    for (auto& runs : by_rank) {
        for (Run& run : runs) {
            all.push_back(&run);
        }
    }
    std::sort(all.begin(), all.end(), [](const Run* a, const Run* b) { return a->key < b->key; });
    for (Run* run : all) {
        run->first = total_;
        total_ += run->rows;
    }
    runs_ = world.scatter(std::move(by_rank));
    total_ = world.broadcast(total_);
    return total_;
}

void Rows::deliver(parallel::World& world, const std::function<Encoded(const Chunk&)>& encode,
                   const std::function<void(std::uint64_t, const Encoded&)>& write) const {
    // The root holds one chunk from each encoder at a time, and more of them would outrun its writing.
    constexpr int most_encoders = 16;
    const std::uint64_t round_rows = chunk_rows * static_cast<std::uint64_t>(std::min(world.size(), most_encoders));
    Cursor cursor;
    for (std::uint64_t begin = 0; begin < total_; begin += round_rows) {
        const std::uint64_t end = std::min(begin + round_rows, total_);
        auto inbox = world.exchange(take(cursor, begin, end));
        const std::uint64_t own = begin + chunk_rows * static_cast<std::uint64_t>(world.rank());
        std::map<int, Encoded> outbox;
        if (own < end) {
            outbox[0] = encode(assemble(own, std::move(inbox)));
        } else {
            encode({schema_, total_, own, {}});
        }
        for (const auto& [encoder, encoded] : world.exchange(std::move(outbox))) {
            write(begin + chunk_rows * static_cast<std::uint64_t>(encoder), encoded);
        }
    }
}

std::map<int, Rows::Stretches> Rows::take(Cursor& cursor, std::uint64_t begin, std::uint64_t end) const {
    std::map<int, Stretches> outbox;
    while (cursor.run < runs_.size() && runs_[cursor.run].first + cursor.rows_of_run < end) {
        const Run& run = runs_[cursor.run];
        const std::uint64_t first = run.first + cursor.rows_of_run;
        const std::uint64_t rows = std::min(run.rows - cursor.rows_of_run, chunk_rows - first % chunk_rows);
        outbox[static_cast<int>((first - begin) / chunk_rows)].emplace_back(
            first, scratch_.read(cursor.offset, rows * schema_.row_size));
        cursor.offset += rows * schema_.row_size;
        cursor.rows_of_run += rows;
        if (cursor.rows_of_run == run.rows) {
            cursor = {cursor.run + 1, 0, cursor.offset};
        }
    }
    return outbox;
}

Chunk Rows::assemble(std::uint64_t first, std::map<int, Stretches> inbox) const {
    const std::size_t rows = std::min<std::uint64_t>(chunk_rows, total_ - first);
    if (inbox.size() == 1 && inbox.begin()->second.size() == 1) {
        return {schema_, total_, first, std::move(inbox.begin()->second.front().second)};
    }
    Chunk chunk{schema_, total_, first, Bytes(rows * schema_.row_size, '\0')};
    for (const auto& [sender, stretches] : inbox) {
        for (const auto& [row, bytes] : stretches) {
            bytes.copy(&chunk.bytes[(row - first) * schema_.row_size], bytes.size());
        }
    }
    return chunk;
}

} // namespace froom::tables
