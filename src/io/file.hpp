#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace froom::io {

class Folder;

/// What tells a file from another that has taken its place, and from a later state of itself.
struct Stamp {
    std::uint64_t size = 0;
    std::uint64_t inode = 0;
    /// In nanoseconds, modulo 2^64.
    std::uint64_t modified = 0;
    friend bool operator==(const Stamp&, const Stamp&) = default;
};

/// An open file. Every call is checked, and throws an Error that names the file and the cause.
class File {
public:
    static File open(std::string path, Folder* via = nullptr);
    /// Nothing if the file does not exist.
    static std::optional<File> open_if_present(std::string path, Folder* via = nullptr);
    /// Refuses a path that exists, so it never writes into a file that is linked from elsewhere.
    static File create(std::string path, Folder* via = nullptr, unsigned permissions = 0666);
    /// A file without a name in $TMPDIR, for reading and writing. It vanishes with the process.
    static File scratch();
    /// What is written to it is lost.
    static File discarding();
    /// Takes over an open descriptor.
    File(int descriptor, std::string path);

    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    /// Reads fewer bytes than asked only at the end of the file.
    std::size_t read_at(std::uint64_t offset, void* data, std::size_t size) const;
    void write(const void* data, std::size_t size);
    void write(std::string_view text) { write(text.data(), text.size()); }
    void write_at(std::uint64_t offset, const void* data, std::size_t size);
    void sync();
    /// A written file must be closed by this call, since a network file system may report a failed write only here.
    void close();

    [[nodiscard]] Stamp stamp() const;
    [[nodiscard]] std::uint64_t size() const { return stamp().size; }
    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] const std::string& path() const { return path_; }

private:
    int descriptor_;
    std::string path_;
};

/// Keeps the folder of the latest path open, which spares the walk down to it for each of many files there.
class Folder {
public:
    /// The arguments by which `openat` finds a path. The name points into it.
    static std::pair<int, const char*> locate(const std::string& path, Folder* via);

private:
    std::string path_;
    unsigned visits_ = 0;
    std::optional<File> open_;
};

/// Nothing if the file does not exist.
std::optional<Stamp> stamp_of(const std::string& path, Folder* via = nullptr);
std::optional<std::uint64_t> file_size(const std::string& path, Folder* via = nullptr);
/// Refuses a file of more than `limit` bytes. Also reads pipes.
std::string read_file(const std::string& path, std::uint64_t limit);
void write_file(const std::string& path, std::string_view content);
/// Only its owner can read it.
void write_private_file(const std::string& path, std::string_view content);

enum class Shared : std::uint8_t { reflinked, hard_linked, copied };
/// Gives `to` the content of `from` without copying, where the file system allows.
Shared link_file(const std::string& from, const std::string& to);
void copy_file(const std::string& from, const std::string& to);
void copy_content(const File& from, File& to);

/// $TMPDIR, or else /tmp.
std::string scratch_folder();

/// Puts everything written to the file system of `folder` on stable storage, in one call.
void sync_file_system(const std::string& folder);

/// Throws "cannot ACTION PATH: CAUSE", with the cause from errno.
[[noreturn]] void fail_with_errno(std::string_view action, const std::string& path);

/// How many files this rank has opened or examined through these calls.
struct Counters {
    std::uint64_t opened = 0;
    std::uint64_t examined = 0;
};
Counters& counters();

} // namespace froom::io
