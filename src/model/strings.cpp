#include "model/strings.hpp"

namespace froom {

Ref<String> Strings::intern(std::string_view text) {
    for (; indexed_ < size(); ++indexed_) {
        index_.find_or_add(digest_of_bytes((*this)[Ref<String>(indexed_)]), indexed_);
    }
    const std::uint32_t id = index_.find_or_add(digest_of_bytes(text), indexed_);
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
