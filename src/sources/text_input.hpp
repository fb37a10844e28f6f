#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace froom::sources {

/// The bytes of a file, which may be compressed with gzip or zstd. Compressed data that is cut or corrupt gives
/// Damage, after all the bytes before it.
class TextInput {
public:
    explicit TextInput(std::string path);
    TextInput(const TextInput&) = delete;
    TextInput& operator=(const TextInput&) = delete;
    ~TextInput();

    /// The next piece; empty at the end. It lives until the next call.
    std::string_view next_block();

    [[nodiscard]] const std::string& path() const;
    /// How much of the file on disk has been read, for `Pass::advance`.
    [[nodiscard]] std::uint64_t file_position() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace froom::sources
