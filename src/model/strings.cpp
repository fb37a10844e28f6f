#include "model/strings.hpp"

#include <algorithm>

namespace froom {

Ref<String> Strings::intern(std::string_view text) {
    return intern(text, digest_of_bytes(text));
}

std::vector<std::uint32_t> Strings::intern_all(const Strings& other) {
    // Runs of one program list their strings in much the same order, so the text after the last match is tried first.
    // The others are hashed a few ahead, which hides the index's cache misses.
    constexpr std::size_t ahead = DigestIndex::lookahead;
    std::array<Digest, ahead> digests;
    std::vector<std::uint32_t> ids(other.size());
    for (std::size_t id = 0, hashed = 0; id < ids.size(); ++id) {
        const std::string_view text = other[Ref<String>(id)];
        if (const Ref<String> guess(id == 0 ? 0 : ids[id - 1] + 1); guess.id < size() && (*this)[guess] == text) {
            ids[id] = guess.id;
            continue;
        }
        for (hashed = std::max(hashed, id); hashed < std::min(id + ahead, ids.size()); ++hashed) {
            index_.announce(digests[hashed % ahead] = digest_of_bytes(other[Ref<String>(hashed)]));
        }
        ids[id] = intern(text, digests[id % ahead]).id;
    }
    return ids;
}

Ref<String> Strings::intern(std::string_view text, const Digest& digest) {
    for (; indexed_ < size(); ++indexed_) {
        index_.find_or_add(digest_of_bytes((*this)[Ref<String>(indexed_)]), indexed_);
    }
    const std::uint32_t id = index_.find_or_add(digest, indexed_);
    if (id == indexed_) {
        append(text);
        ++indexed_;
    }
    return Ref<String>(id);
}

Ref<String> Strings::append(std::string_view text) {
    text_.append(text).push_back('\0');
    ends_.push_back(text_.size());
    return Ref<String>(ends_.size() - 1);
}

} // namespace froom
