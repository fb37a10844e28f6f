#include "model/strings.hpp"

#include <algorithm>

namespace froom {

Ref<String> Strings::intern(std::string_view text) {
    return intern(text, digest_of_bytes(text));
}

std::vector<std::uint32_t> Strings::intern_all(const Strings& other) {
    std::vector<Digest> digests(other.size());
    for (std::size_t id = 0; id < digests.size(); ++id) {
        digests[id] = digest_of_bytes(other[Ref<String>(id)]);
    }
    std::vector<std::uint32_t> ids(other.size());
    for (std::size_t id = 0; id < ids.size(); ++id) {
        index_.announce(digests[std::min(id + DigestIndex::lookahead, ids.size() - 1)]);
        ids[id] = intern(other[Ref<String>(id)], digests[id]).id;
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
