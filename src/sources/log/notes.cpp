#include "sources/log/notes.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace froom::sources::logs {
namespace {

/// Its own inverse. The doubles that people write end in zero bytes, which a varint drops once they come first.
std::uint64_t shortened(Value value) {
    return value.type == OTF2_TYPE_DOUBLE ? __builtin_bswap64(value.bits) : value.bits;
}

} // namespace

bool Notes::add(Ref<Attribute> attribute, Value value) {
    if (open_entries_ == most_entries) {
        return false;
    }
    char* to = put_varint(&open_[open_size_], attribute.defined() ? attribute.id + 1 : 0);
    *to++ = static_cast<char>(value.type);
    open_size_ = static_cast<std::size_t>(put_varint(to, shortened(value)) - open_.data());
    ++open_entries_;
    return true;
}

Note Notes::seal(TrackId track) {
    constexpr std::size_t smallest_block = 64;
    constexpr std::size_t usual_block = std::size_t{1} << 13U;
    const auto index = static_cast<std::size_t>(track);
    if (index >= blocks_.size()) {
        blocks_.resize(index + 1);
    }
    std::array<char, 10> prefix{};
    const auto prefix_size = static_cast<std::size_t>(put_varint(prefix.data(), open_size_) - prefix.data());
    const std::size_t size = prefix_size + open_size_;
    Block& block = blocks_[index];
    if (block.bytes.size() + size > block.room) {
        store(block);
        block.room = std::max(std::clamp(2 * block.room, smallest_block, usual_block), size);
        block.offset = std::exchange(reserved_, reserved_ + block.room);
    }
    const Note note{(block.offset + block.bytes.size()) << size_bits | size};
    block.bytes.append(prefix.data(), prefix_size).append(open_.data(), open_size_);
    open_size_ = open_entries_ = 0;
    ++count_;
    return note;
}

std::string_view Notes::take() {
    std::array<char, 10> prefix{};
    const auto prefix_size = static_cast<std::size_t>(put_varint(prefix.data(), open_size_) - prefix.data());
    std::memmove(&open_[prefix_size], open_.data(), open_size_);
    std::copy_n(prefix.begin(), prefix_size, open_.begin());
    open_entries_ = 0;
    ++count_;
    return {open_.data(), prefix_size + std::exchange(open_size_, 0)};
}

void Notes::store(Block& block) {
    if (!block.bytes.empty()) {
        store_.write(block.offset, block.bytes.data(), block.bytes.size());
        block.bytes.clear();
    }
}

void Notes::finish() {
    for (Block& block : blocks_) {
        store(block);
    }
    blocks_ = std::vector<Block>();
}

std::string_view Notes::packed(Note note) {
    static constexpr char empty = 0;
    const std::size_t size = static_cast<std::uint64_t>(note) % (1U << size_bits);
    if (size <= 1) {
        return {&empty, 1};
    }
    store_.read(static_cast<std::uint64_t>(note) >> size_bits, open_.data(), size);
    return {open_.data(), size};
}

void Notes::unpack(const char*& from, Event& event) {
    event.values.clear();
    event.attributes.clear();
    const std::uint64_t size = take_varint(from);
    for (const char* end = from + size; from != end;) {
        const std::uint64_t attribute = take_varint(from);
        if (attribute != 0) {
            event.attributes.emplace_back().attribute = Ref<Attribute>(attribute - 1);
        }
        Value& value = attribute != 0 ? event.attributes.back().value : event.values.emplace_back();
        value.type = static_cast<OTF2_Type>(*from++);
        value.bits = shortened({value.type, take_varint(from)});
    }
}

} // namespace froom::sources::logs
