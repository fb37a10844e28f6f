#include "otf2/region_cache.hpp"

namespace froom::otf2 {

std::vector<RegionCache::Entry>& RegionCache::spare() {
    thread_local std::vector<Entry> entries;
    return entries;
}

RegionCache::RegionCache(const MappingTable& local, const IdMap& global)
    : entries_(std::exchange(spare(), {})), first_slots_(std::min(local.dense.size(), slots)) {
    entries_.resize(slots);
    for (std::size_t id = 0; id < first_slots_; ++id) {
        const std::uint64_t in_archive = local.dense[id] & undefined32;
        if (const std::uint64_t region = in_archive == undefined32 ? undefined64 : global(in_archive);
            region != undefined64) {
            entries_[id] = {RegionRecord::of(EventType::Enter, id).word,
                            RegionRecord::of(EventType::Enter, region).word};
        }
    }
}

RegionCache::~RegionCache() {
    std::fill_n(entries_.begin(), first_slots_, Entry());
    for (const std::uint16_t slot : further_slots_) {
        entries_[slot] = {};
    }
    spare() = std::move(entries_);
}

void RegionCache::remember(const std::uint8_t* in, std::uint64_t region) {
    const RegionRecord record = RegionRecord::at(in);
    Entry& entry = entries_[slot_of(record)];
    if (entry.from == Entry().from) {
        further_slots_.push_back(slot_of(record));
    }
    entry = {record.word & ~RegionRecord::leave_bit, RegionRecord::of(EventType::Enter, region).word};
}

} // namespace froom::otf2
