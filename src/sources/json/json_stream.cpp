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

bool Stream::skip_to(std::string_view characters, const std::function<bool(Cursor&)>& fits) {
    for (++taken_; tried_in_vain_ < 16 * (bytes_before_ + window_.size()); ++taken_) {
        while ((taken_ = std::min(window_.find_first_of(characters, taken_), window_.size())) == window_.size()) {
            if (!widen()) {
                return false;
            }
        }
        if (fits_here(fits)) {
            return true;
        }
    }
    return false;
}

bool Stream::fits_here(const std::function<bool(Cursor&)>& fits) {
    for (;;) {
        Cursor cursor(std::string_view(window_).substr(taken_));
        try {
            const bool fitting = fits(cursor);
            if (fitting && cursor.at_end() && !damage_ && widen()) {
                continue;
            }
            tried_in_vain_ += fitting ? 0 : cursor.offset();
            return fitting;
        } catch (const Fault& fault) {
            tried_in_vain_ += fault.offset;
            if (fault.cause != Fault::Cause::text_ends || !widen()) {
                return false;
            }
        }
    }
}

void Stream::count_lines() {
    lines_before_ += count_line_ends(std::string_view(window_).substr(counted_, taken_ - counted_));
    counted_ = taken_;
}

bool Stream::widen() {
    if (damage_) {
        std::rethrow_exception(damage_);
    }
    count_lines();
    counted_ = 0;
    bytes_before_ += taken_;
    if (std::exchange(is_viewed_, false)) {
        texts_->windows.resize(std::max(texts_->windows.size(), texts_->used + 1));
        std::string& kept = texts_->windows[texts_->used++];
        kept.swap(window_);
        window_.assign(kept, std::exchange(taken_, 0));
    } else {
        window_.erase(0, std::exchange(taken_, 0));
    }
    // A short string would lie within its object, and move in a swap.
    window_.reserve(std::max(window_.capacity(), sizeof window_));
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

std::string Stream::place(std::size_t offset) {
    count_lines();
    return fmt::format("{}, line {} (byte {})", input_.path(),
                       lines_before_ + count_line_ends(std::string_view(window_).substr(taken_, offset)) + 1,
                       bytes_before_ + taken_ + offset);
}

void Stream::report(const Fault& fault) {
    tried_in_vain_ += fault.offset;
    const std::string cause = fmt::format("{}: {}.", place(fault.offset), fault.describe());
    if (fault.cause == Fault::Cause::too_deep) {
        throw Error(cause);
    }
    if (fault.cause == Fault::Cause::syntax) {
        throw BadSyntax(cause, salvage_remedy);
    }
    throw Damage(cause, salvage_remedy);
}

} // namespace froom::sources::json
