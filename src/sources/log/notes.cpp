#include "sources/log/notes.hpp"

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

Note Notes::seal() {
    std::array<char, 10> size{};
    if (chunks_.empty() || chunks_.back().size() + size.size() + open_size_ > chunk_size) {
        chunks_.emplace_back().reserve(chunk_size);
    }
    std::string& chunk = chunks_.back();
    const Note note{(chunks_.size() - 1) * chunk_size + chunk.size()};
    chunk.append(size.data(), static_cast<std::size_t>(put_varint(size.data(), open_size_) - size.data()));
    chunk.append(open_.data(), open_size_);
    open_size_ = open_entries_ = 0;
    ++count_;
    return note;
}

std::string_view Notes::packed(Note note) const {
    const auto position = static_cast<std::size_t>(note);
    const char* begin = &chunks_[position / chunk_size][position % chunk_size];
    const char* entries = begin;
    const std::uint64_t size = take_varint(entries);
    return {begin, entries + size};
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
