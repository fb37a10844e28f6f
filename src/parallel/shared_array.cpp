#include "parallel/shared_array.hpp"

#include "io/file.hpp"

#include <sys/mman.h>

namespace froom::parallel {

std::shared_ptr<const void> broadcast_to_file(World& world, std::string_view bytes) {
    constexpr std::size_t block_size = std::size_t{1} << 18U;
    const std::size_t size = world.broadcast(bytes.size());
    std::optional<io::File> file = world.is_root() ? std::nullopt : std::optional(io::File::scratch());
    for (std::size_t at = 0; at < size; at += block_size) {
        const Bytes block = world.broadcast(Bytes(file ? "" : bytes.substr(at, block_size)));
        if (file) {
            file->write(block);
        }
    }
    if (!file) {
        return nullptr;
    }
    void* const start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file->descriptor(), 0);
    if (start == MAP_FAILED) {
        io::fail_with_errno("map", file->path());
    }
    return {start, [size](void* mapping) { ::munmap(mapping, size); }};
}

} // namespace froom::parallel
