#include "sources/text_input.hpp"

#include "io/aligned.hpp"
#include "io/file.hpp"
#include "sources/decompressor.hpp"

namespace froom::sources {

struct TextInput::State {
    static constexpr std::size_t block_size = std::size_t{1} << 18U;

    explicit State(std::string path) : file(io::File::open(std::move(path))) {
        refill();
        decompressor = decompressor_for(unread, file.path());
    }

    bool refill() {
        unread = {block.data(), file.read_at(position, block.data(), block.size())};
        position += unread.size();
        return !unread.empty();
    }

    std::string_view decode() {
        while (decompressor->fault().empty()) {
            if (const std::string_view text = decompressor->decode(unread); !text.empty()) {
                return text;
            }
            if (decompressor->fault().empty() && !refill()) {
                if (decompressor->complete()) {
                    return {};
                }
                throw CutShort(
                    fmt::format("{} is cut short: its compressed data ends early, at byte {}.", file.path(), position),
                    salvage_remedy);
            }
        }
        throw Damage(fmt::format("{} is corrupt near byte {} ({}).", file.path(), position - unread.size(),
                                 decompressor->fault()),
                     salvage_remedy);
    }

    io::File file;
    io::AlignedVector<char> block = io::AlignedVector<char>(block_size);
    std::string_view unread;
    std::uint64_t position = 0;
    std::unique_ptr<Decompressor> decompressor;
};

TextInput::TextInput(std::string path) : state_(std::make_unique<State>(std::move(path))) {}

TextInput::~TextInput() = default;

std::string_view TextInput::next_block() {
    if (state_->decompressor) {
        return state_->decode();
    }
    if (state_->unread.empty()) {
        state_->refill();
    }
    return std::exchange(state_->unread, {});
}

const std::string& TextInput::path() const {
    return state_->file.path();
}

std::uint64_t TextInput::file_position() const {
    return state_->position;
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
