#include "sources/metrics/aligned_columns.hpp"

#include "model/text.hpp"
#include "sources/metrics/csv_header.hpp"
#include "sources/metrics/stamp.hpp"
#include "sources/text_input.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace froom::sources::metrics {
namespace {

std::string_view from_to(std::string_view first, std::string_view last) {
    return {first.begin(), last.end()};
}

/// Whether a word is the end of the one before it, as in "10:07 AM" and "power [W]".
bool continues_word(std::string_view before, std::string_view word) {
    const bool bracketed = word.size() > 2 && (word[0] == '[' || word[0] == '(');
    return bracketed ? is_letter(before[0]) && is_unit(word.substr(1, word.size() - 2))
                     : word.size() == 2 && is_letter(word[0]) && is_one_of(lower_case(word), "am pm") &&
                           before.find(':') != std::string_view::npos;
}

void split_words(std::string_view line, std::size_t least_gap, Cells& words) {
    constexpr std::string_view blanks = " \t";
    words.clear();
    line = trimmed(without_byte_order_mark(line));
    line.remove_prefix(line.starts_with('#') ? 1 : 0);
    for (std::size_t gap = 0;
         (gap = line.find_first_not_of(blanks)) != std::string_view::npos && words.size() <= most_columns;) {
        const bool near = !words.empty() && gap == 1 && line[0] == ' ';
        line.remove_prefix(gap);
        const std::size_t quoted = line[0] == '"' ? line.find('"', 1) + 1 : 0;
        const std::string_view word = line.substr(0, line.find_first_of(blanks, quoted));
        line.remove_prefix(word.size());
        if (near && (least_gap > 1 || continues_word(words.back(), word))) {
            words.back() = from_to(words.back(), word);
        } else {
            words.push_back(word);
        }
    }
}

bool is_time_in_words(const Cells& words, std::size_t at, std::size_t count) {
    const auto stamp =
        at + count <= words.size() ? parse_stamp(from_to(words[at], words[at + count - 1])) : std::nullopt;
    return stamp && stamp->since_midnight && (stamp->has_date || !stamp->zone.empty());
}

/// The width of the header, the words of the time, and its place.
using WordCut = std::array<std::size_t, 3>;

std::optional<WordCut> cut_under(const Cells& words, const std::set<std::size_t>& header_widths) {
    constexpr std::size_t most_time_words = 6;
    if (header_widths.contains(words.size())) {
        return WordCut{words.size(), 1, 0};
    }
    std::optional<WordCut> headless = holds_date(words) ? std::optional(WordCut{0, 1, 0}) : std::nullopt;
    for (std::size_t count = 2; count <= most_time_words; ++count) {
        for (std::size_t at = 0; at < words.size(); ++at) {
            if (is_time_in_words(words, at, count)) {
                if (header_widths.contains(words.size() + 1 - count)) {
                    return WordCut{words.size() + 1 - count, count, at};
                }
                headless = count == 2 ? WordCut{0, count, at} : headless;
            }
        }
    }
    return headless;
}

} // namespace

std::pair<AlignedColumns, std::size_t> AlignedColumns::best_cut(std::string_view text, std::size_t least_gap) {
    constexpr std::size_t enough_cells = 4000;
    std::set<std::size_t> header_widths;
    std::map<WordCut, std::size_t> rows;
    Cells words;
    for (std::size_t seen = 0; !text.empty() && (seen < enough_cells || rows.empty()); seen += words.size()) {
        const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        split_words(line, least_gap, words);
        const auto values = std::count_if(words.begin(), words.end(),
                                          [](auto word) { return parse_number(word) || parse_stamp(word); });
        if (values < 2) {
            header_widths.insert(words.size());
        } else if (const auto cut = cut_under(words, header_widths)) {
            ++rows[*cut];
        }
    }
    std::pair<AlignedColumns, std::size_t> best;
    for (const auto& [cut, count] : rows) {
        if (count >= best.second || best.first.width_ == 0) {
            best.first.least_gap_ = least_gap;
            best.first.width_ = cut[0];
            best.first.time_words_ = cut[1];
            best.first.time_at_ = cut[2];
            best.second = count;
        }
    }
    return best;
}

std::optional<AlignedColumns> AlignedColumns::of(std::string_view text) {
    const auto [narrow, narrow_rows] = best_cut(text, 1);
    const auto [wide, wide_rows] = best_cut(text, 2);
    // Where both give the same columns, one blank stays right when numbers grow.
    if (wide.width_ != 0 && wide.width_ != narrow.width_ && (wide_rows >= narrow_rows || narrow.width_ == 0)) {
        return wide;
    }
    return narrow_rows == 0 ? std::nullopt : std::optional(narrow);
}

void AlignedColumns::spread(std::string_view line, Cells& cells) const {
    Cells placed(width_);
    std::size_t column = 0;
    for (const std::string_view cell : cells) {
        const auto begin = static_cast<std::size_t>(cell.data() - line.data());
        const auto reaches = [&](std::size_t at) { return at < width_ && extents_[at].first < begin + cell.size(); };
        while (column < width_ && extents_[column].second <= begin) {
            ++column;
        }
        if (!reaches(column) || reaches(column + 1)) {
            return;
        }
        placed[column++] = cell;
    }
    cells = std::move(placed);
}

void AlignedColumns::split(std::string_view line, Cells& cells) {
    split_words(line, least_gap_, cells);
    if (time_words_ > 1 &&
        (cells.size() + 1 == width_ + time_words_ || is_time_in_words(cells, time_at_, time_words_))) {
        const auto first = cells.begin() + static_cast<std::ptrdiff_t>(time_at_);
        const auto end = first + static_cast<std::ptrdiff_t>(time_words_);
        *first = from_to(*first, end[-1]);
        cells.erase(first + 1, end);
    }
    if (cells.empty()) {
        extents_.clear();
        cells.emplace_back();
    } else if (cells.size() == width_) {
        extents_.clear();
        for (const std::string_view cell : cells) {
            const auto begin = static_cast<std::size_t>(cell.data() - line.data());
            extents_.emplace_back(begin, begin + cell.size());
        }
    } else if (cells.size() < extents_.size() && line.find("  ") != std::string_view::npos) {
        spread(line, cells);
    }
}

} // namespace froom::sources::metrics
