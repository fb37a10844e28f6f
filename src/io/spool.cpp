#include "io/spool.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace froom::io {

std::string Spool::read(std::uint64_t offset, std::size_t size) const {
    std::string bytes(offset < spilled_ ? std::min<std::uint64_t>(size, spilled_ - offset) : 0, '\0');
    if (!bytes.empty()) {
        scratch_->read_at(offset, bytes.data(), bytes.size());
    }
    if (bytes.size() < size) {
        bytes.append(held_.data() + (offset + bytes.size() - spilled_), size - bytes.size());
    }
    return bytes;
}

void Spool::make_room(std::size_t size) {
    if (used_ != 0) {
        if (!scratch_) {
            scratch_ = File::scratch();
        }
        scratch_->write(held_.data(), used_);
        spilled_ += used_;
        used_ = 0;
    }
    held_.resize(std::max(memory_, size));
}

void Spool::replace_spilled(std::uint64_t offset, const char* data, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const auto more = ::pwrite(scratch_->descriptor(), data + done, size - done, static_cast<off_t>(offset + done));
        if (more < 0 && errno != EINTR) {
            fail_with_errno("write", scratch_->path());
        }
        done += more < 0 ? 0 : static_cast<std::size_t>(more);
    }
}

} // namespace froom::io
