#pragma once

#include "model/stream.hpp"
#include "sources/metrics/aligned_columns.hpp"
#include "sources/source.hpp"
#include "sources/text_input.hpp"

#include <iconv.h>

namespace froom::sources::metrics {

inline constexpr std::size_t longest_row = std::size_t{4} << 20U;

/// Cuts the first row of `text` into cells, which keep their quotes. Returns where its line end is, the size of the
/// text if it has none, or `npos` if a quote stays open.
std::size_t split_row(std::string_view text, char separator, Cells& cells);

/// The rows of a CSV file, in UTF-8. Lines end in LF, CRLF or CR. The separator is the one of tab, semicolon, bar and
/// comma that cuts the first rows into numbers and times, unless a line "sep=" names it; where none does, blanks.
/// libcsv must be told the separator, counts no lines and cannot go on after a bad row, so the rows are cut here.
class CsvRows {
public:
    /// `advance` is told of the bytes read.
    CsvRows(const Request& request, std::function<void(std::uint64_t)> advance);

    /// Gives the cells without their quotes and outer blanks, or false at the end. They live until the next call.
    bool next(Cells& cells);

    /// Where the last row began, from 1.
    [[nodiscard]] std::uint64_t line() const { return line_; }
    /// Whether the file ended within the last row's line.
    [[nodiscard]] bool unfinished() const { return unfinished_; }
    [[nodiscard]] char separator() const { return separator_; }
    [[nodiscard]] bool aligned() const { return aligned_.has_value(); }

private:
    /// Reads on until `wanted` bytes are waiting or the file ends.
    void fill(std::size_t wanted);
    void decode(std::string_view block);
    /// As `split_row`.
    std::size_t split(Cells& cells);
    void unquote(std::string_view& cell);
    [[nodiscard]] std::string_view waiting() const { return std::string_view(text_).substr(taken_); }
    [[noreturn]] void refuse_encoding() const;

    const Request& request_;
    std::function<void(std::uint64_t)> advance_;
    TextInput input_;
    std::string encoding_;
    std::unique_ptr<void, int (*)(iconv_t)> decoder_{nullptr, iconv_close};
    std::string undecoded_;
    std::string text_;
    std::size_t taken_ = 0;
    std::uint64_t position_ = 0;
    bool ended_ = false;
    /// Thrown once the rows before it are taken.
    std::exception_ptr damage_;
    char separator_ = ',';
    std::optional<AlignedColumns> aligned_;
    std::uint64_t line_ = 0;
    std::uint64_t next_line_ = 1;
    bool unfinished_ = false;
};

} // namespace froom::sources::metrics
