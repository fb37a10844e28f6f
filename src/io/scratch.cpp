#include "io/scratch.hpp"

#include "model/error.hpp"

#include <bit>

namespace froom::io {

Scratch::Scratch(std::size_t memory)
    : buffered_(memory != unbuffered), pages_(std::bit_floor(std::max<std::size_t>(memory / page_size, 1))),
      slot_mask_(pages_.size() - 1) {}

std::shared_ptr<Scratch> Scratch::shared() {
    thread_local std::weak_ptr<Scratch> current;
    auto scratch = current.lock();
    if (!scratch) {
        current = scratch = std::make_shared<Scratch>(unbuffered);
    }
    return scratch;
}

std::string Scratch::read(std::uint64_t offset, std::size_t size) const {
    std::string bytes(size, '\0');
    read(offset, bytes.data(), size);
    return bytes;
}

Scratch::Page& Scratch::turn_to(std::uint64_t number) const {
    Page& page = pages_[number & slot_mask_];
    if (page.number != number) {
        if (page.changed) {
            store(page.number * page_size, page.bytes.data(), page_size);
        }
        page.number = number;
        page.changed = false;
        page.bytes.resize(page_size);
        load(number * page_size, page.bytes.data(), page_size);
    }
    return page;
}

void Scratch::write_slowly(std::uint64_t offset, const char* data, std::size_t size) {
    if (!buffered_) {
        return store(offset, data, size);
    }
    for (std::size_t part = 0; size != 0; offset += part, data += part, size -= part) {
        part = std::min(size, page_size - offset % page_size);
        Page& page = turn_to(offset / page_size);
        page.changed = true;
        std::memcpy(&page.bytes[offset % page_size], data, part);
    }
}

void Scratch::read_slowly(std::uint64_t offset, char* data, std::size_t size) const {
    if (!buffered_) {
        return load(offset, data, size);
    }
    for (std::size_t part = 0; size != 0; offset += part, data += part, size -= part) {
        part = std::min(size, page_size - offset % page_size);
        if (part == page_size && page_with(offset, part) == nullptr) {
            load(offset, data, part);
        } else {
            std::memcpy(data, &turn_to(offset / page_size).bytes[offset % page_size], part);
        }
    }
}

void Scratch::store(std::uint64_t offset, const char* data, std::size_t size) const {
    if (!file_) {
        file_ = File::scratch();
    }
    file_->write_at(offset, data, size);
    file_size_ = std::max(file_size_, offset + size);
}

void Scratch::load(std::uint64_t offset, char* data, std::size_t size) const {
    const std::size_t stored = std::min<std::uint64_t>(size, file_size_ - std::min(file_size_, offset));
    if (stored != 0 && file_->read_at(offset, data, stored) != stored) {
        fail("{} has lost what was written to it; set TMPDIR to another folder.", file_->path());
    }
    std::fill(data + stored, data + size, '\0');
}

} // namespace froom::io
