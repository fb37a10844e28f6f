#include "otf2/local_definitions.hpp"

#include <bitset>

namespace froom::otf2 {
namespace {

constexpr std::uint8_t dense_mode = 0;
constexpr std::uint8_t sparse_mode = 1;

void read_table(Cursor in, MappingTable& table) {
    const std::uint64_t count = in.compressed(8);
    const std::uint8_t mode = in.byte();
    if (mode == dense_mode) {
        table.dense.resize(in.plausible(count, 1));
        for (std::uint64_t& id : table.dense) {
            id = in.compressed(8);
        }
    } else if (mode == sparse_mode) {
        table.sparse.resize(in.plausible(count, 2));
        for (auto& [from, to] : table.sparse) {
            from = in.compressed(8);
            to = in.compressed(8);
        }
        std::sort(table.sparse.begin(), table.sparse.end());
    } else {
        Cursor::reject("a mapping table has an unknown mode");
    }
}

} // namespace

Ticks ClockCorrection::Piece::steady_until(Ticks time) const {
    constexpr double farthest = 0x1p40;
    const double now = drift(time);
    const double distance = (std::rint(now) + std::copysign(0.5, slope) - now) / slope - 1;
    const Ticks guess = time + std::min(static_cast<Ticks>(std::clamp(distance, 0.0, farthest)), end - time);
    // The drift is monotonic unless the distance from `begin` overflows, so what holds at both ends holds between.
    const bool overflows = static_cast<std::int64_t>(guess - begin) < static_cast<std::int64_t>(time - begin);
    return !overflows && std::llrint(drift(guess)) == std::llrint(now) ? guess : time;
}

void ClockCorrection::advance() {
    const auto [begin, offset] = rest_[0];
    const auto [end, end_offset] = rest_[1];
    const auto rise = static_cast<std::int64_t>(static_cast<Ticks>(end_offset) - static_cast<Ticks>(offset));
    rest_ = rest_.subspan(1);
    piece_ = {begin, rest_.size() > 1 ? end : undefined64, offset,
              static_cast<double>(rise) / static_cast<double>(end - begin)};
}

LocalDefinitions read_local_definitions(ChunkFile& file) {
    LocalDefinitions local;
    std::bitset<mapped_kinds> seen;
    walk_records(file, empty_location_remedy, [&](std::uint8_t id, Cursor in) {
        if (id == record::mapping_table) {
            const std::uint8_t kind = in.byte();
            if (kind >= mapped_kinds) {
                return; // of a newer OTF2; no event that we know can use it
            }
            if (seen[kind]) {
                Cursor::reject("a mapping table is given twice");
            }
            seen[kind] = local.has_tables = true;
            read_table(in, local.tables[kind]);
        } else if (id == record::clock_offset) {
            const Ticks time = in.fixed(8);
            if (!local.offsets.empty() && time <= local.offsets.back().time) {
                Cursor::reject("the clock offsets are out of order");
            }
            local.offsets.push_back({time, static_cast<std::int64_t>(in.compressed(8))});
        }
    });
    return local;
}

std::vector<std::uint8_t> encode_local_definitions(const LocalDefinitions& definitions) {
    constexpr std::size_t record_bound = 32;
    constexpr std::size_t pair_bound = 18;
    std::size_t bound = header_size + trailer_size + overhang + definitions.offsets.size() * record_bound;
    for (const MappingTable& table : definitions.tables) {
        bound += record_bound + table.sparse.size() * pair_bound;
    }
    std::vector<std::uint8_t> bytes(bound);
    std::uint8_t* out = put_header(bytes.data(), 1, 0);
    for (std::size_t kind = 0; kind < mapped_kinds; ++kind) {
        if (const auto& pairs = definitions.tables[kind].sparse; !pairs.empty()) {
            *out = record::mapping_table;
            std::uint8_t* end = put_fixed(put_compressed(put_fixed(out + 2, kind, 1), pairs.size()), sparse_mode, 1);
            for (const auto& [from, to] : pairs) {
                end = put_compressed(put_compressed(end, from), to);
            }
            out = close_record(out + 1, end);
        }
    }
    for (const auto& [time, offset] : definitions.offsets) {
        constexpr std::uint64_t no_deviation = 0;
        *out = record::clock_offset;
        std::uint8_t* end = put_compressed(put_fixed(out + 2, time, 8), static_cast<std::uint64_t>(offset));
        out = close_record(out + 1, put_fixed(end, no_deviation, 8));
    }
    bytes.resize(static_cast<std::size_t>(put_trailer(out) - bytes.data()));
    return bytes;
}

} // namespace froom::otf2
