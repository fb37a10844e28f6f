#include "model/digest.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace froom {

Digest digest_of_bytes(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

void detail::DigestInput::append_large(const char* data, std::size_t size) {
    if (large_.empty()) {
        large_.assign(small_.data(), size_);
    }
    large_.append(data, size);
}

std::uint32_t DigestIndex::find_or_add(const Digest& key, std::uint32_t fresh) {
    if (4 * used_ >= 3 * slots_.size()) {
        grow();
    }
    const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(key);
    Slot& slot = slot_for(words);
    if (slot.id == vacant) {
        slot = {words, fresh};
        ++used_;
    }
    return slot.id;
}

DigestIndex::Slot& DigestIndex::slot_for(const std::array<std::uint32_t, 4>& key) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = key[0] & mask;; at = (at + 1) & mask) {
        Slot& slot = slots_[at];
        if (slot.id == vacant || std::memcmp(slot.key.data(), key.data(), sizeof key) == 0) {
            return slot;
        }
    }
}

void DigestIndex::grow() {
    const auto old = std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(16, 2 * slots_.size())));
    for (const Slot& slot : old) {
        if (slot.id != vacant) {
            slot_for(slot.key) = slot;
        }
    }
}

} // namespace froom
