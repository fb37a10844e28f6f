#pragma once

#include "model/stream.hpp"
#include "sources/text_input.hpp"

#include <optional>

namespace froom::sources {

/// The lines of a file that may be compressed, without their ends (LF, CRLF or CR) and without UTF-8's byte order mark.
class LineReader {
public:
    static constexpr std::size_t default_longest = std::size_t{16} << 20U;

    /// Tells `pass` of its progress. A line of more than `longest` bytes is an Error.
    LineReader(std::string path, Pass& pass, std::size_t longest = default_longest);

    /// Nothing at the end. The view lives until the next call. Damage comes after the last whole line before it.
    std::optional<std::string_view> next();

    /// The number of the line last given, from 1.
    [[nodiscard]] std::uint64_t number() const { return number_; }
    /// False if the line last given is the file's last and has no line end, so that it may be cut short.
    [[nodiscard]] bool terminated() const { return terminated_; }
    [[nodiscard]] const std::string& path() const { return input_.path(); }

private:
    bool refill();
    [[nodiscard]] std::size_t find_line_end() const;
    void check_length(std::size_t size) const;
    std::string_view give(std::string_view line, bool terminated);

    TextInput input_;
    Pass& pass_;
    std::size_t longest_;
    std::string_view unread_;
    std::string joined_; // a line that lies in several blocks
    std::uint64_t number_ = 0;
    std::uint64_t reported_ = 0;
    bool block_has_cr_ = false;
    bool after_cr_ = false;
    bool terminated_ = true;
};

} // namespace froom::sources
