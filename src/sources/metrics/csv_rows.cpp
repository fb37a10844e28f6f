#include "sources/metrics/csv_rows.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "sources/metrics/cells.hpp"
#include "sources/metrics/stamp.hpp"

#include <cerrno>
#include <cstring>

namespace froom::sources::metrics {
namespace {

constexpr std::size_t first_look = 65536;
constexpr std::size_t nowhere = std::string_view::npos;

std::string_view without_padding(std::string_view cell) {
    using namespace std::string_view_literals;
    const auto plain = [](char letter) { return letter > ' '; };
    for (std::size_t before = 0; !cell.empty() && cell.size() != before && !(plain(cell[0]) && plain(cell.back()));) {
        before = cell.size();
        for (const std::string_view pad : {" "sv, "\t"sv, "\0"sv, "\u00a0"sv, "\ufeff"sv}) {
            cell.remove_prefix(cell.starts_with(pad) ? pad.size() : 0);
            cell.remove_suffix(cell.ends_with(pad) ? pad.size() : 0);
        }
    }
    return cell;
}

bool is_ascii(std::string_view text) {
    std::uint64_t seen = 0;
    for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
        std::memcpy(&word, text.data(), sizeof word);
        seen |= word;
    }
    for (const char letter : text) {
        seen |= static_cast<unsigned char>(letter);
    }
    return (seen & 0x8080808080808080U) == 0;
}

bool is_quoted(std::string_view cell) {
    return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
}

/// How many rows a separator cuts into at least two numbers or times, and how many it cuts at all.
std::pair<std::size_t, std::size_t> rows_cut_by(char separator, std::string_view text) {
    constexpr std::size_t enough_rows = 200;
    const auto is_data = [](std::string_view cell) {
        cell = is_quoted(cell) ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
        return is_gap(cell) || parse_number(cell) || parse_stamp(cell);
    };
    std::pair<std::size_t, std::size_t> rows;
    Cells cells;
    for (std::size_t end = 0;
         !text.empty() && rows.first < enough_rows && (end = split_row(text, separator, cells)) != nowhere;) {
        rows.first += std::count_if(cells.begin(), cells.end(), is_data) >= 2 ? 1U : 0U;
        rows.second += cells.size() >= 2 ? 1U : 0U;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return rows;
}

/// Also says whether it cuts any row into numbers and times.
std::pair<char, bool> choose_separator(std::string_view text) {
    // Commas come last, as they also stand within numbers.
    char best = ',';
    std::pair<std::size_t, std::size_t> most;
    for (const char separator : {'\t', ';', '|', ','}) {
        const auto rows = rows_cut_by(separator, text);
        if (rows.first > most.first || (most.first == 0 && rows > most)) {
            most = rows;
            best = separator;
        }
    }
    return {best, most.first != 0};
}

} // namespace

[[gnu::flatten]] std::size_t split_row(std::string_view text, char separator, Cells& cells) {
    const auto end_of_cell = [&](std::size_t at) {
        while (at < text.size() && text[at] != separator && text[at] != '\n' && text[at] != '\r') {
            ++at;
        }
        return at;
    };
    cells.clear();
    for (std::size_t begin = 0;;) {
        std::size_t end = end_of_cell(begin);
        std::string_view cell = without_padding(text.substr(begin, end - begin));
        if (cell.starts_with('"')) {
            const auto open = static_cast<std::size_t>(cell.data() - text.data());
            std::size_t close = text.find('"', open + 1);
            while (close != nowhere && text.substr(close + 1).starts_with('"')) {
                close = text.find('"', close + 2);
            }
            if (close == nowhere) {
                return nowhere;
            }
            // A quote that does not close at the end of a cell is an ordinary character.
            const std::size_t after = end_of_cell(close + 1);
            if (without_padding(text.substr(close + 1, after - close - 1)).empty()) {
                cell = text.substr(open, close + 1 - open);
                end = after;
            }
        }
        cells.push_back(cell);
        if (end == text.size() || text[end] != separator || cells.size() > most_columns) {
            return end;
        }
        begin = end + 1;
    }
}

CsvRows::CsvRows(const Request& request, std::function<void(std::uint64_t)> advance)
    : request_(request), advance_(std::move(advance)), input_(request.path),
      encoding_(request.options.encoding.empty() ? "UTF-8" : request.options.encoding) {
    iconv_t decoder = iconv_open("UTF-8", encoding_.c_str());
    if (reinterpret_cast<std::intptr_t>(decoder) == -1) {
        fail<UsageError>("--encoding {} is unknown; 'iconv --list' shows the names.", shown(encoding_));
    }
    decoder_.reset(decoder);
    fill(longest_row);
    if (waiting().substr(0, 2).find('\0') != nowhere) {
        refuse_encoding();
    }
    const std::string_view first_line = without_padding(waiting().substr(0, waiting().find_first_of("\r\n")));
    const std::string hint = lower_case(first_line.substr(is_quoted(first_line) ? 1 : 0, 6));
    if (hint.starts_with("sep=") && hint.size() == (is_quoted(first_line) ? 6 : 5)) {
        separator_ = hint[4];
    } else {
        // Some rows of even the widest table.
        const std::size_t width = std::min(waiting().find_first_of("\r\n"), longest_row);
        const std::string_view head = waiting().substr(0, waiting().find_first_of("\r\n", first_look + 8 * width));
        const auto [separator, cuts] = choose_separator(head);
        aligned_ = cuts ? std::nullopt : AlignedColumns::of(head);
        separator_ = aligned_ ? ' ' : separator;
    }
}

void CsvRows::refuse_encoding() const {
    const std::string_view before = waiting().substr(0, waiting().find('\0'));
    fail("{}, line {}: this is not {} text, nor any other format that froom-mpi reads. If it is CSV, name its "
         "encoding with --encoding, as in --encoding windows-1252 or --encoding utf-16.",
         request_.path, next_line_ + static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')),
         encoding_);
}

void CsvRows::decode(std::string_view block) {
    if (is_ascii(block) && undecoded_.empty() && request_.options.encoding.empty()) {
        text_ += block;
        return;
    }
    undecoded_ += block;
    char* from = undecoded_.data();
    std::size_t left = undecoded_.size();
    for (int status = E2BIG; status == E2BIG;) {
        std::size_t room = left + 16;
        text_.resize(text_.size() + room);
        char* to = text_.data() + text_.size() - room;
        status = iconv(decoder_.get(), &from, &left, &to, &room) == nowhere ? errno : 0;
        text_.resize(text_.size() - room);
        if (status == EILSEQ || (status == EINVAL && block.empty())) {
            refuse_encoding();
        }
    }
    undecoded_.erase(0, undecoded_.size() - left);
}

void CsvRows::fill(std::size_t wanted) {
    text_.erase(0, std::exchange(taken_, 0));
    while (!ended_ && text_.size() < wanted) {
        try {
            const std::string_view block = input_.next_block();
            decode(block);
            ended_ = block.empty();
        } catch (const Damage&) {
            damage_ = std::current_exception();
            ended_ = true;
        }
        advance_(input_.file_position() - position_);
        position_ = input_.file_position();
    }
}

void CsvRows::unquote(std::string_view& cell) {
    char* const begin = text_.data() + (cell.data() - text_.data());
    char* end = begin;
    for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
        const char letter = cell[at];
        at += letter == '"' ? 1 : 0;
        next_line_ += letter == '\n' ? 1 : 0;
        *end++ = letter;
    }
    cell = without_padding({begin, end});
}

std::size_t CsvRows::split(Cells& cells) {
    if (!aligned_) {
        return split_row(waiting(), separator_, cells);
    }
    const std::string_view line = waiting().substr(0, waiting().find_first_of("\r\n"));
    if (ended_ || line.size() < waiting().size()) {
        aligned_->split(line, cells);
    }
    return line.size();
}

bool CsvRows::next(Cells& cells) {
    std::size_t end = split(cells);
    // One byte beyond the line end shows whether it is CRLF.
    while (!ended_ && (end == nowhere || end + 1 >= waiting().size()) && waiting().size() <= longest_row + 1) {
        fill(2 * waiting().size() + first_look);
        end = split(cells);
    }
    line_ = next_line_++;
    unfinished_ = end >= waiting().size();
    if (unfinished_ && damage_) {
        std::rethrow_exception(damage_);
    }
    if (end == nowhere) {
        fail("{}, line {}: a quote is opened and never closed.", request_.path, line_);
    }
    if (end > longest_row || cells.size() > most_columns) {
        fail("{}, line {}: the row exceeds the limit of {} bytes or {} columns for CSV.", request_.path, line_,
             grouped(longest_row), grouped(most_columns));
    }
    if (waiting().empty()) {
        return false;
    }
    taken_ += end + (unfinished_ ? 0 : 1) + (waiting().substr(end).starts_with("\r\n") ? 1 : 0);
    for (std::string_view& cell : cells) {
        if (is_quoted(cell)) {
            unquote(cell);
        }
    }
    return true;
}

} // namespace froom::sources::metrics
