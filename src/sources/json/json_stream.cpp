#include "sources/json/json_stream.hpp"

namespace froom::sources::json {
namespace {

std::uint64_t count_line_ends(std::string_view text) {
    std::uint64_t count = 0;
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) {
        ++count;
    }
    return count;
}

} // namespace

Stream::Stream(std::string path, Pass& pass) : input_(std::move(path)), pass_(pass) {
    widen();
    taken_ = window_.size() - without_byte_order_mark(window_).size();
}

bool Stream::at_end() {
    do {
        while (taken_ < window_.size() && Cursor::is_blank(window_[taken_])) {
            ++taken_;
        }
    } while (taken_ == window_.size() && widen());
    return taken_ == window_.size();
}

void Stream::end_element(char closer) {
    record([&](Cursor& cursor) {
        cursor.end_element(closer);
        return true;
    });
}

void Stream::expect_end() {
    if (!at_end()) {
        report({Fault::Cause::syntax, 0, "the end of the file"});
    }
}

bool Stream::widen() {
    if (damage_) {
        std::rethrow_exception(damage_);
    }
    lines_before_ += count_line_ends(std::string_view(window_).substr(0, taken_));
    bytes_before_ += taken_;
    window_.erase(0, std::exchange(taken_, 0));
    const std::size_t had = window_.size();
    if (had > largest_record) {
        fail("{}: a record is larger than {} MiB, which is the limit.", place(0), largest_record >> 20U);
    }
    try {
        // Doubling keeps the time spent on a large record linear.
        for (bool more = true; more && window_.size() <= std::min(2 * had, largest_record);) {
            const std::string_view block = input_.next_block();
            window_ += block;
            more = !block.empty();
        }
    } catch (const Damage&) {
        damage_ = std::current_exception();
    }
    const std::uint64_t before = std::exchange(reported_, input_.file_position());
    pass_.advance(reported_ - before);
    return window_.size() > had || damage_;
}

std::string Stream::place(std::size_t offset) const {
    const std::size_t at = taken_ + offset;
    return fmt::format("{}, line {} (byte {})", input_.path(),
                       lines_before_ + count_line_ends(std::string_view(window_).substr(0, at)) + 1,
                       bytes_before_ + at);
}

void Stream::report(const Fault& fault) const {
    const std::string cause = fmt::format("{}: {}.", place(fault.offset), fault.describe());
    if (fault.cause == Fault::Cause::too_deep) {
        throw Error(cause);
    }
    throw Damage(cause, salvage_remedy);
}

} // namespace froom::sources::json
