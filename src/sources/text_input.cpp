#include "sources/text_input.hpp"

namespace froom::sources {

TextInput::TextInput(std::string path) : file_(io::File::open(std::move(path))) {
    refill();
    decompressor_ = decompressor_for(unread_, file_.path());
}

bool TextInput::refill() {
    unread_ = {block_.data(), file_.read_at(position_, block_.data(), block_.size())};
    position_ += unread_.size();
    return !unread_.empty();
}

std::string_view TextInput::decode() {
    while (decompressor_->fault().empty()) {
        if (const std::string_view text = decompressor_->decode(unread_); !text.empty()) {
            return text;
        }
        if (decompressor_->fault().empty() && !refill()) {
            if (decompressor_->complete()) {
                return {};
            }
            throw CutShort(
                fmt::format("{} is cut short: its compressed data ends early, at byte {}.", path(), position_),
                salvage_remedy);
        }
    }
    throw Damage(
        fmt::format("{} is corrupt near byte {} ({}).", path(), position_ - unread_.size(), decompressor_->fault()),
        salvage_remedy);
}

std::string_view TextInput::next_block() {
    if (decompressor_) {
        return decode();
    }
    if (unread_.empty()) {
        refill();
    }
    return std::exchange(unread_, {});
}

std::string read_head(const std::string& path) {
    constexpr std::size_t size = std::size_t{1} << 16U;
    TextInput input(path);
    std::string head;
    try {
        while (head.size() < size) {
            const std::string_view block = input.next_block();
            if (block.empty()) {
                break;
            }
            head += block.substr(0, size - head.size());
        }
    } catch (const Damage& damage) {
        if (head.empty()) {
            fail("{}\n  Nothing readable comes before that place.", damage.cause());
        }
    }
    return head;
}

std::string_view without_byte_order_mark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

} // namespace froom::sources
