#include "sinks/export/joined_file.hpp"

namespace froom::sinks::data {

JoinedFile::JoinedFile(parallel::World& world, const std::string& path, bool gzip) : world_(world) {
    if (gzip) {
        deflater_.emplace();
    }
    if (world.is_root()) {
        file_ = io::File::create(path);
        file_->write(gzip ? GzipJoiner::header : "");
    }
}

void JoinedFile::flush() {
    if (buffer.size() == 0) {
        return;
    }
    std::string_view piece(buffer.data(), buffer.size());
    Bytes packed;
    if (deflater_) {
        piece = packed = deflater_->gzip_piece(piece);
    }
    if (is_in_turn_) {
        write(piece);
    } else {
        pieces_.push_back({part_, piece.size(), 0});
        scratch_.append(piece.data(), piece.size());
    }
    buffer.clear();
}

void JoinedFile::write(std::string_view piece) {
    file_->write(deflater_ ? gzip_.add(piece) : piece);
}

std::uint64_t JoinedFile::schedule() {
    constexpr std::uint64_t round_size = std::uint64_t{4} << 20U;
    auto by_rank = world_.gather(std::move(pieces_));
    std::vector<Piece*> all;
    for (auto& pieces : by_rank) {
        for (Piece& piece : pieces) {
            all.push_back(&piece);
        }
    }
    std::stable_sort(all.begin(), all.end(), [](const Piece* a, const Piece* b) { return a->part < b->part; });
    std::uint64_t offset = 0;
    for (Piece* piece : all) {
        piece->round = offset / round_size;
        offset += piece->size;
    }
    pieces_ = world_.scatter(std::move(by_rank));
    return world_.broadcast(offset / round_size + 1);
}

void JoinedFile::finish() {
    flush();
    const std::uint64_t rounds = schedule();
    auto next = pieces_.begin();
    for (std::uint64_t round = 0, offset = 0; round < rounds; ++round) {
        using Parts = std::vector<std::pair<std::uint64_t, Bytes>>;
        std::map<int, Parts> outbox;
        for (; next != pieces_.end() && next->round == round; offset += next++->size) {
            outbox[0].emplace_back(next->part, scratch_.read(offset, next->size));
        }
        Parts parts;
        for (auto& [sender, sent] : world_.exchange(std::move(outbox))) {
            std::move(sent.begin(), sent.end(), std::back_inserter(parts));
        }
        std::stable_sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
        for (const auto& [part, piece] : parts) {
            write(piece);
        }
    }
    if (file_) {
        file_->write(deflater_ ? gzip_.trailer() : "");
        file_->close();
    }
}

} // namespace froom::sinks::data
