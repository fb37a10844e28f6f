#pragma once

#include "otf2/format.hpp"

#include <exception>
#include <string_view>

namespace froom::otf2 {

/// Bytes that make no sense. The reader of the file turns this into Damage, with the place.
class Malformed : public std::exception {
public:
    /// `flaw` is a literal.
    explicit Malformed(const char* flaw, bool at_end = false) : ran_out(at_end), flaw_(flaw) {}
    [[nodiscard]] const char* what() const noexcept override { return flaw_; }

    /// Whether the chunk ended too early, as it does in a file that is cut.
    bool ran_out;

private:
    const char* flaw_;
};

/// Reads numbers from a chunk or a record, and never past its end. The memory must go on for `overhang` bytes.
struct Cursor {
    const std::uint8_t* at = nullptr;
    const std::uint8_t* end = nullptr;
    bool swapped = false;
    bool whole_chunk = true;

    [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end - at); }

    void need(std::uint64_t size) const {
        if (size > left()) [[unlikely]] {
            overrun(whole_chunk);
        }
    }

    std::uint8_t byte() {
        need(1);
        return *at++;
    }

    /// A number of `size` bytes, from 0 to 8.
    [[gnu::always_inline]] std::uint64_t fixed(unsigned size) {
        need(size);
        std::uint64_t value = low_bytes(load(at), size);
        if (swapped && size != 0) [[unlikely]] {
            value = __builtin_bswap64(value) >> (64 - 8 * size);
        }
        at += size;
        return value;
    }

    /// A compressed number of at most `width` bytes.
    [[gnu::always_inline]] std::uint64_t compressed(unsigned width) {
        const unsigned size = byte();
        if (size > width) [[unlikely]] {
            if (size != escape) {
                reject("a number is wider than its field");
            }
            return low_bytes(undefined64, width);
        }
        return fixed(size);
    }

    /// Up to a NUL, which is passed too.
    std::string_view text() {
        const auto* nul = static_cast<const std::uint8_t*>(std::memchr(at, 0, left()));
        if (nul == nullptr) [[unlikely]] {
            throw Malformed("a string has no end", whole_chunk);
        }
        const std::string_view found(reinterpret_cast<const char*>(at), static_cast<std::size_t>(nul - at));
        at = nul + 1;
        return found;
    }

    /// Reads a length, and passes over that many bytes, which the result reads.
    [[gnu::always_inline]] Cursor record() {
        std::uint64_t length = byte();
        if (length == escape) [[unlikely]] {
            length = fixed(8);
        }
        need(length);
        const Cursor payload{at, at + length, swapped, false};
        at += length;
        return payload;
    }

    /// Checks a count before it sizes anything.
    [[nodiscard]] std::size_t plausible(std::uint64_t count, std::size_t least_bytes_each) const {
        if (count > left() / least_bytes_each) {
            reject("a count is larger than its record can hold");
        }
        return count;
    }

    [[noreturn, gnu::cold, gnu::noinline]] static void reject(const char* flaw) { throw Malformed(flaw); }

private:
    [[noreturn, gnu::cold, gnu::noinline]] static void overrun(bool of_chunk) {
        throw Malformed(of_chunk ? "a record runs past the end of its chunk" : "a record is shorter than its fields",
                        of_chunk);
    }
};

} // namespace froom::otf2
