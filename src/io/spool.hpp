#pragma once

#include "io/file.hpp"

#include <cstring>
#include <vector>

namespace froom::io {

/// A growing run of bytes in a fixed amount of memory. All but the newest lie in a scratch file.
class Spool {
public:
    static constexpr std::size_t default_memory = std::size_t{2} << 20U;

    explicit Spool(std::size_t memory = default_memory) : memory_(memory) {}

    [[nodiscard]] std::uint64_t size() const { return spilled_ + used_; }

    void append(const void* data, std::size_t size) {
        if (held_.size() - used_ < size) {
            make_room(size);
        }
        std::memcpy(held_.data() + used_, data, size);
        used_ += size;
    }

    /// The bytes must lie within those of one `append`.
    void replace(std::uint64_t offset, const void* data, std::size_t size) {
        if (offset < spilled_) {
            replace_spilled(offset, static_cast<const char*>(data), size);
        } else {
            std::memcpy(held_.data() + (offset - spilled_), data, size);
        }
    }

    [[nodiscard]] std::string read(std::uint64_t offset, std::size_t size) const;

private:
    void make_room(std::size_t size);
    void replace_spilled(std::uint64_t offset, const char* data, std::size_t size);

    std::size_t memory_;
    std::vector<char> held_;
    std::size_t used_ = 0;
    std::uint64_t spilled_ = 0;
    std::optional<File> scratch_;
};

} // namespace froom::io
