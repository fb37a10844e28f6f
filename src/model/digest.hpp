#pragma once

#include "model/serial.hpp"

#include <array>
#include <compare>
#include <vector>

namespace froom {

/// A 128-bit content hash. Equal digests are taken for equal content.
struct Digest {
    std::uint64_t low = 0;
    std::uint64_t high = 0;
    friend auto operator<=>(const Digest&, const Digest&) = default;
};

Digest digest_of_bytes(std::string_view bytes);

namespace detail {

/// Collects bytes on the stack for as long as they fit, which nearly every definition does.
class DigestInput {
public:
    [[gnu::always_inline]] void append(const char* data, std::size_t size) {
        if (size_ + size <= small_.size()) {
            std::memcpy(small_.data() + size_, data, size);
        } else {
            append_large(data, size);
        }
        size_ += size;
    }
    [[nodiscard]] std::string_view bytes() const { return {large_.empty() ? small_.data() : large_.data(), size_}; }

private:
    void append_large(const char* data, std::size_t size);

    std::array<char, 128> small_; // only the first size_ bytes are ever read
    std::size_t size_ = 0;
    Bytes large_;
};

} // namespace detail

template <class... T>
Digest digest_of(const T&... values) {
    detail::DigestInput input;
    (serial::write(input, values), ...);
    return digest_of_bytes(input.bytes());
}

/// A map from digests to ids that only grows.
class DigestIndex {
public:
    /// The id known for `key`. If there is none, `fresh` becomes it.
    std::uint32_t find_or_add(const Digest& key, std::uint32_t fresh);

    /// A large index misses the cache on every look-up. Announcing a key this many look-ups early hides the wait.
    static constexpr std::size_t lookahead = 16;
    /// GCC removes a call that only prefetches, unless it is inlined first.
    [[gnu::always_inline]] void announce(const Digest& key) const {
        if (!slots_.empty()) {
            __builtin_prefetch(&slots_[static_cast<std::uint32_t>(key.low) & (slots_.size() - 1)]);
        }
    }

private:
    static constexpr std::uint32_t vacant = ~std::uint32_t{0};

    /// 20 bytes, with the id beside the key: a look-up costs one cache miss.
    struct Slot {
        std::array<std::uint32_t, 4> key{};
        std::uint32_t id = vacant;
    };

    Slot& slot_for(const std::array<std::uint32_t, 4>& key);
    void grow();

    std::vector<Slot> slots_;
    std::size_t used_ = 0;
};

} // namespace froom
