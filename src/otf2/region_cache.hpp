#pragma once

#include "model/id_map.hpp"
#include "otf2/local_definitions.hpp"
#include "otf2/region_record.hpp"

namespace froom::otf2 {

/// One location's mapping table and its input's id map, composed, from record to record. One comparison thus tells
/// that some bytes are a sound Enter or Leave, and what to write for them.
class RegionCache {
    /// Both as an Enter.
    struct Entry {
        std::uint64_t from = undefined64;
        std::uint64_t to = 0;
    };
    static constexpr std::size_t slots = std::size_t{1} << 16U;
    static std::uint16_t slot_of(RegionRecord record) { return static_cast<std::uint16_t>(record.region()); }

public:
    struct Lookup {
        /// False for any other record, and for a region that is not in the cache.
        [[gnu::always_inline]] bool map(RegionRecord& record) const {
            const Entry& entry = entries[slot_of(record)];
            const std::uint64_t difference = record.word ^ entry.from;
            record = {entry.to | difference, reinterpret_cast<const std::uint8_t*>(&entry.to)[1]};
            return difference <= RegionRecord::leave_bit;
        }
        const Entry* entries;
    };

    /// Begins with the regions of a dense table, which are those that the location is likely to use.
    RegionCache(const MappingTable& local, const IdMap& global);
    RegionCache(const RegionCache&) = delete;
    RegionCache& operator=(const RegionCache&) = delete;
    ~RegionCache();

    /// `in` is a sound Enter or Leave, and `region` is not UNDEFINED.
    void remember(const std::uint8_t* in, std::uint64_t region);
    [[nodiscard]] Lookup lookup() const { return {entries_.data()}; }

private:
    /// Empty entries for the next cache, so that a small location does not pay for them all.
    static std::vector<Entry>& spare();

    std::vector<Entry> entries_;
    std::size_t first_slots_ = 0;
    std::vector<std::uint16_t> further_slots_;
};

} // namespace froom::otf2
