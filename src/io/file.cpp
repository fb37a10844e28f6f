#include "io/file.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace froom::io {
namespace {

constexpr std::size_t copy_block = std::size_t{1} << 20U;

/// Repeats a system call that a signal has interrupted.
template <class Call>
std::size_t transfer(std::string_view action, const std::string& path, Call call) {
    for (;;) {
        if (const ssize_t done = call(); done >= 0) {
            return static_cast<std::size_t>(done);
        }
        if (errno != EINTR) {
            fail_with_errno(action, path);
        }
    }
}

Stamp stamp_from(const struct stat& status) {
    return {static_cast<std::uint64_t>(status.st_size), status.st_ino,
            static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000U +
                static_cast<std::uint64_t>(status.st_mtim.tv_nsec)};
}

} // namespace

Counters& counters() {
    thread_local Counters instance;
    return instance;
}

void fail_with_errno(std::string_view action, const std::string& path) {
    const int cause = errno;
    const bool no_room = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    fail("cannot {} {}: {}.{}", action, path, std::strerror(cause),
         no_room ? "\n  Make room, raise the limit, or write to another file system." : "");
}

File::File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {
    ++counters().opened;
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

std::pair<int, const char*> Folder::locate(const std::string& path, Folder* via) {
    const std::size_t name = path.rfind('/') + 1;
    if (via == nullptr || name == 0) {
        return {AT_FDCWD, path.c_str()};
    }
    if (const std::string_view folder(path.data(), name); via->path_ != folder) {
        via->path_ = folder;
        via->visits_ = 0;
        via->open_.reset();
    }
    // Opening the folder is a call too, which the two files of a single location would not repay.
    if (++via->visits_ == 3) {
        if (const int descriptor = ::open(via->path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC); descriptor >= 0) {
            via->open_.emplace(descriptor, via->path_);
        }
    }
    if (!via->open_) {
        return {AT_FDCWD, path.c_str()};
    }
    return {via->open_->descriptor(), &path[name]};
}

std::optional<File> File::open_if_present(std::string path, Folder* via) {
    const auto [folder, name] = Folder::locate(path, via);
    // Without O_NONBLOCK, a pipe in place of a file would block for ever.
    const int descriptor = ::openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0) {
        return File(descriptor, std::move(path));
    }
    if (errno != ENOENT) {
        fail_with_errno("open", path);
    }
    return std::nullopt;
}

File File::open(std::string path, Folder* via) {
    auto file = open_if_present(path, via);
    if (!file) {
        fail("cannot open {}: {}.", std::move(path), std::strerror(ENOENT));
    }
    return std::move(*file);
}

File File::create(std::string path, Folder* via, unsigned permissions) {
    const auto [folder, name] = Folder::locate(path, via);
    const int descriptor = ::openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (descriptor < 0) {
        fail_with_errno("create", path);
    }
    return {descriptor, std::move(path)};
}

File File::discarding() {
    const int descriptor = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_with_errno("open", "/dev/null");
    }
    return {descriptor, "/dev/null"};
}

std::string scratch_folder() {
    const char* folder = std::getenv("TMPDIR");
    return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

File File::scratch() {
    std::string path = scratch_folder() + "/froom-XXXXXX";
    const int descriptor = ::mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) {
        fail_with_errno("create the scratch file (set TMPDIR to move it)", path);
    }
    ::unlink(path.c_str());
    return {descriptor, "the scratch file " + path + " (set TMPDIR to move it)"};
}

std::size_t File::read_at(std::uint64_t offset, void* data, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
        const std::size_t more = transfer("read", path_, [&] {
            return ::pread(descriptor_, static_cast<char*>(data) + done, size - done,
                           static_cast<off_t>(offset + done));
        });
        if (more == 0) {
            break;
        }
        done += more;
    }
    return done;
}

void File::write(const void* data, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        done += transfer("write", path_,
                         [&] { return ::write(descriptor_, static_cast<const char*>(data) + done, size - done); });
    }
}

void File::write_at(std::uint64_t offset, const void* data, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        done += transfer("write", path_, [&] {
            return ::pwrite(descriptor_, static_cast<const char*>(data) + done, size - done,
                            static_cast<off_t>(offset + done));
        });
    }
}

void File::sync() {
    if (::fsync(descriptor_) != 0 && errno != EINVAL) {
        fail_with_errno("sync", path_);
    }
}

void File::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) {
        fail_with_errno("close", path_);
    }
}

Stamp File::stamp() const {
    struct stat status {};
    if (::fstat(descriptor_, &status) != 0) {
        fail_with_errno("examine", path_);
    }
    return stamp_from(status);
}

std::optional<Stamp> stamp_of(const std::string& path, Folder* via) {
    ++counters().examined;
    struct stat status {};
    if (const auto [folder, name] = Folder::locate(path, via); ::fstatat(folder, name, &status, 0) == 0) {
        return stamp_from(status);
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        fail_with_errno("examine", path);
    }
    return std::nullopt;
}

std::optional<std::uint64_t> file_size(const std::string& path, Folder* via) {
    const auto stamp = stamp_of(path, via);
    return stamp ? std::optional(stamp->size) : std::nullopt;
}

std::string read_file(const std::string& path, std::uint64_t limit) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_with_errno("open", path);
    }
    const File file(descriptor, path);
    constexpr std::size_t block = 1U << 14U;
    std::string content;
    for (std::size_t more = block; more != 0;) {
        const std::size_t had = content.size();
        content.resize(had + block);
        more = transfer("read", path, [&] { return ::read(descriptor, content.data() + had, block); });
        content.resize(had + more);
        if (content.size() > limit) {
            fail("{} is larger than {}, the limit for such a file.", path, format_bytes(limit));
        }
    }
    return content;
}

void write_file(const std::string& path, std::string_view content) {
    File file = File::create(path);
    file.write(content);
    file.close();
}

void write_private_file(const std::string& path, std::string_view content) {
    File file = File::create(path, nullptr, S_IRUSR | S_IWUSR);
    file.write(content);
    file.close();
}

void copy_content(const File& from, File& to) {
    std::string block(std::min<std::uint64_t>(from.size() + 1, copy_block), '\0');
    for (std::uint64_t done = 0; const std::size_t more = from.read_at(done, block.data(), block.size());) {
        to.write(block.data(), more);
        done += more;
    }
}

void copy_file(const std::string& from, const std::string& to) {
    const File source = File::open(from);
    File target = File::create(to);
    copy_content(source, target);
    target.close();
}

Shared link_file(const std::string& from, const std::string& to) {
    File target = File::create(to);
    const bool cloned = ::ioctl(target.descriptor(), FICLONE, File::open(from).descriptor()) == 0;
    target.close();
    if (cloned) {
        return Shared::reflinked;
    }
    std::filesystem::remove(to);
    if (::linkat(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), AT_SYMLINK_FOLLOW) == 0) {
        return Shared::hard_linked;
    }
    copy_file(from, to);
    return Shared::copied;
}

void sync_file_system(const std::string& folder) {
    if (::syncfs(File::open(folder).descriptor()) != 0) {
        fail_with_errno("sync", folder);
    }
}

} // namespace froom::io
