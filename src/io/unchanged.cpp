#include "io/unchanged.hpp"

#include "model/error.hpp"

#include <sys/stat.h>

#include <algorithm>

namespace froom::io {
namespace {

[[noreturn]] void refuse_changed(const std::string& path) {
    fail("the input {} changed while it was being read.\n  Run again once it is complete. All nodes must see the same "
         "file, not copies of it.",
         path);
}

bool is_folder(const File& file) {
    struct stat status {};
    return ::fstat(file.descriptor(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string bytes_before(const File& file, std::uint64_t end) {
    constexpr std::uint64_t sample = 4096;
    std::string bytes(is_folder(file) ? 0 : std::min(end, sample), '\0');
    bytes.resize(file.read_at(end - bytes.size(), bytes.data(), bytes.size()));
    return bytes;
}

} // namespace

File open_unchanged(const std::string& path, const Stamp& stamp, Folder* via) {
    auto file = File::open_if_present(path, via);
    if (!file || file->stamp() != stamp) {
        refuse_changed(path);
    }
    return std::move(*file);
}

void expect_unchanged(const std::string& path, const Stamp& stamp) {
    if (stamp_of(path) != stamp) {
        refuse_changed(path);
    }
}

void read_unchanged(const std::string& path, const std::function<void()>& read) {
    // While the file is open, no other can get its inode.
    const File held = File::open(path);
    const Stamp before = held.stamp();
    const std::string tail = bytes_before(held, before.size);
    const auto check = [&] {
        const Stamp now = stamp_of(path).value_or(Stamp());
        const auto has_only_grown = [&] {
            return is_folder(held) || (now.size > before.size && bytes_before(held, before.size) == tail);
        };
        if (now.inode != before.inode || (now != before && !has_only_grown())) {
            refuse_changed(path);
        }
    };
    try {
        read();
    } catch (const Damage&) {
        check();
        throw;
    }
    check();
}

} // namespace froom::io
