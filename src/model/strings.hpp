#pragma once

#include "model/digest.hpp"
#include "model/ref.hpp"

#include <string_view>
#include <vector>

namespace froom {

struct String {
    static constexpr Kind kind = Kind::string;
};

/// The String definitions, in one block of memory.
class Strings {
public:
    /// The text, followed by a NUL; empty for UNDEFINED. The view lives until a string is added.
    std::string_view operator[](Ref<String> ref) const {
        if (ref.id >= ends_.size()) {
            return "";
        }
        const std::uint64_t begin = ref.id == 0 ? 0 : ends_[ref.id - 1];
        return {text_.data() + begin, ends_[ref.id] - begin - 1};
    }

    /// The first string with this text, which is added if there is none. Text must not hold a NUL.
    Ref<String> intern(std::string_view text);
    /// The ids that `intern` gives for all of `other`.
    std::vector<std::uint32_t> intern_all(const Strings& other);
    /// Adds a string, even if its text is there already.
    Ref<String> append(std::string_view text);

    [[nodiscard]] std::size_t size() const { return ends_.size(); }

    FROOM_FIELDS(text_, ends_)

private:
    Ref<String> intern(std::string_view text, const Digest& digest);

    std::string text_;
    std::vector<std::uint64_t> ends_;
    DigestIndex index_; // covers the first indexed_ strings
    std::uint32_t indexed_ = 0;
};

} // namespace froom
