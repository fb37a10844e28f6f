#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace froom::sources::logs {

/// Remembers what was last found for a text, since a log repeats a few names millions of times. Texts may share a
/// slot, so the caller checks what it gets.
template <class T>
class Recent {
public:
    T& operator()(std::string_view text, std::uint64_t more = 0) {
        return slots_[(hash(text) + more) * multiplier >> (64U - bits)];
    }

    /// Of the size and of eight bytes at either end.
    static std::uint64_t hash(std::string_view text) {
        std::uint64_t front = 0;
        std::uint64_t back = 0;
        if (text.size() >= sizeof front) {
            std::memcpy(&front, text.data(), sizeof front);
            std::memcpy(&back, text.data() + text.size() - sizeof back, sizeof back);
        } else {
            for (const char c : text) {
                front = front << 8U | static_cast<unsigned char>(c);
            }
        }
        return (front * multiplier + text.size()) ^ back ^ (back >> 32U);
    }

private:
    static constexpr unsigned bits = 11;
    static constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;

    std::array<T, std::size_t{1} << bits> slots_{};
};

} // namespace froom::sources::logs
