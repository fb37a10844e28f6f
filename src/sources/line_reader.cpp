#include "sources/line_reader.hpp"

#include "model/text.hpp"

#include <algorithm>

namespace froom::sources {

LineReader::LineReader(std::string path, Pass& pass, std::size_t longest)
    : input_(std::move(path)), pass_(pass), longest_(longest) {}

std::optional<std::string_view> LineReader::next() {
    joined_.clear();
    while (!unread_.empty() || refill()) {
        if (std::exchange(after_cr_, false) && unread_.front() == '\n') {
            unread_.remove_prefix(1);
            continue;
        }
        const std::string_view piece = unread_.substr(0, find_line_end());
        check_length(joined_.size() + piece.size());
        unread_.remove_prefix(piece.size());
        if (unread_.empty()) {
            joined_ += piece;
            continue;
        }
        after_cr_ = unread_.front() == '\r';
        unread_.remove_prefix(1);
        return give(joined_.empty() ? piece : std::string_view(joined_ += piece), true);
    }
    return joined_.empty() ? std::nullopt : std::optional(give(joined_, false));
}

bool LineReader::refill() {
    unread_ = input_.next_block();
    block_has_cr_ = unread_.find('\r') != std::string_view::npos;
    const std::uint64_t before = std::exchange(reported_, input_.file_position());
    pass_.advance(reported_ - before);
    return !unread_.empty();
}

std::size_t LineReader::find_line_end() const {
    if (!block_has_cr_) {
        return unread_.find('\n');
    }
    const auto* end = std::find_if(unread_.begin(), unread_.end(), [](char c) { return c == '\n' || c == '\r'; });
    return static_cast<std::size_t>(end - unread_.begin());
}

void LineReader::check_length(std::size_t size) const {
    if (size > longest_) {
        fail("{}, line {}: the line is longer than {} MiB, the limit for this kind of file.", path(), number_ + 1,
             grouped(longest_ >> 20U));
    }
}

std::string_view LineReader::give(std::string_view line, bool terminated) {
    terminated_ = terminated;
    return ++number_ == 1 ? without_byte_order_mark(line) : line;
}

} // namespace froom::sources
