#pragma once

// A location's .def file. Only its mapping tables and clock offsets bear on the events.

#include "model/time.hpp"
#include "otf2/chunk_file.hpp"

#include <array>
#include <cmath>
#include <span>
#include <vector>

namespace froom::otf2 {

using IdPair = std::pair<std::uint64_t, std::uint64_t>;

/// From a location's ids to its archive's. An id that the table lacks maps to itself.
struct MappingTable {
    std::vector<std::uint64_t> dense;
    std::vector<IdPair> sparse; // ascending

    std::uint64_t operator()(std::uint64_t id) const {
        if (id < dense.size()) {
            return dense[id];
        }
        if (sparse.empty()) {
            return id;
        }
        const auto found = std::lower_bound(sparse.begin(), sparse.end(), IdPair(id, 0));
        return found != sparse.end() && found->first == id ? found->second : id;
    }
};

struct ClockOffset {
    Ticks time = 0;
    std::int64_t offset = 0;
};

/// Corrects times as libotf2 does, to the tick: piecewise linearly, extended beyond both ends, with the product in
/// double. A lone offset has no effect. The piece in use only ever moves forward.
class ClockCorrection {
public:
    struct Piece {
        Ticks begin = 0;
        Ticks end = undefined64; ///< the last time that it serves
        std::int64_t offset = 0;
        double slope = 0;

        [[nodiscard]] double drift(Ticks time) const {
            return slope * static_cast<double>(static_cast<std::int64_t>(time - begin));
        }
        Ticks operator()(Ticks time) const {
            return time + static_cast<Ticks>(offset) + static_cast<Ticks>(std::llrint(drift(time)));
        }
        /// A time up to which the correction stays what it is at `time`; about the last one.
        [[nodiscard]] Ticks steady_until(Ticks time) const;
    };

    /// The offsets must outlive this.
    explicit ClockCorrection(std::span<const ClockOffset> offsets) : rest_(offsets) {
        if (offsets.size() > 1) {
            advance();
        }
    }

    const Piece& piece_at(Ticks time) {
        while (time > piece_.end)
            [[unlikely]] {
                advance();
            }
        return piece_;
    }
    [[nodiscard]] const Piece& piece() const { return piece_; }
    Ticks operator()(Ticks time) { return piece_at(time)(time); }

private:
    void advance();

    std::span<const ClockOffset> rest_;
    Piece piece_;
};

struct LocalDefinitions {
    std::array<MappingTable, mapped_kinds> tables;
    std::vector<ClockOffset> offsets; // by ascending time
    bool has_tables = false;

    std::uint64_t operator()(Kind kind, std::uint64_t id) const {
        return index_of(kind) < mapped_kinds ? tables[index_of(kind)](id) : id;
    }
};

/// Throws Damage.
LocalDefinitions read_local_definitions(ChunkFile& file);

/// The bytes of a .def file of one chunk. Only sparse tables are written.
std::vector<std::uint8_t> encode_local_definitions(const LocalDefinitions& definitions);

inline constexpr const char* empty_location_remedy = "--salvage keeps the location, without events.";

} // namespace froom::otf2
