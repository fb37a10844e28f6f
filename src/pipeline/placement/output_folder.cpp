#include "pipeline/placement/output_folder.hpp"

#include "io/pending_file.hpp"
#include "model/error.hpp"
#include "otf2/anchor_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

constexpr const char* anchor_entry = "traces.otf2";
/// What a merge puts in its folder.
constexpr std::array<std::string_view, 6> own_entries{anchor_entry, "traces",      "traces.def",
                                                      "inputs",     "matches.csv", "traces.marker"};

bool is_own_entry(const fs::path& entry) {
    return std::find(own_entries.begin(), own_entries.end(), entry.filename().native()) != own_entries.end();
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

fs::path beside(const fs::path& target) {
    return target.parent_path() / ("." + target.filename().string() + std::string(work_folder_suffix));
}

void move_entry(const fs::path& from, const fs::path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) {
        io::fail_with_errno("move the result to", to);
    }
}

} // namespace

std::string resolved(const std::string& path) {
    const fs::path full = fs::weakly_canonical(fs::absolute(path));
    return full.has_filename() ? full : full.parent_path();
}

/// A locked folder, with a fresh folder in it. Ranks that have outlived a killed root cannot write into that one.
class OutputFolder::Workplace {
public:
    Workplace(fs::path folder, const std::string& shown) : folder_(std::move(folder)), lock_(lock(shown)) { clear(); }
    Workplace(const Workplace&) = delete;
    Workplace& operator=(const Workplace&) = delete;
    ~Workplace() {
        clear();
        ::unlink(lock_.path().c_str());
        lock_ = io::File(-1, ""); // NFS keeps an open file's name, and so the folder
        ::rmdir(folder_.c_str());
    }

    void make_work_folder(const std::string& shown) {
        work = folder_ / io::unique_name();
        if (::mkdir(work.c_str(), 0777) != 0) {
            io::fail_with_errno("create", shown);
        }
    }

    std::string work;

private:
    [[nodiscard]] io::File lock(const std::string& shown) const {
        const std::string path = folder_ / "lock";
        if (::mkdir(folder_.c_str(), 0777) != 0 && errno != EEXIST) {
            io::fail_with_errno("create", shown);
        }
        if (fs::is_symlink(folder_)) {
            fail("cannot write {}: {} is a symbolic link; remove it.", shown, folder_.string());
        }
        const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0 && errno != ENOENT) {
            const int cause = errno;
            ::rmdir(folder_.c_str());
            errno = cause;
            io::fail_with_errno("create", path);
        }
        io::File file(descriptor, path);
        const bool locked = descriptor >= 0 && ::flock(descriptor, LOCK_EX | LOCK_NB) == 0;
        if (!locked && descriptor >= 0 && errno != EWOULDBLOCK) {
            // The file system has no locks, so any work that is there may still be going on.
            if (entries_of(folder_).size() == 1) {
                return file;
            }
            fail("another merge may be writing {}; if none is, remove {}.", shown, folder_.string());
        }
        // The lock's last holder may have removed the file since we opened it.
        struct stat held {};
        struct stat named {};
        if (!locked || ::fstat(descriptor, &held) != 0 || ::stat(path.c_str(), &named) != 0 ||
            held.st_ino != named.st_ino) {
            fail("another merge is writing {}; wait for it, or choose another output.", shown);
        }
        return file;
    }

    void clear() const noexcept {
        std::error_code error;
        for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
            if (entry->path().filename() != "lock") {
                std::error_code ignored;
                // The anchor goes first, so that what remains after a kill does not look like an archive.
                fs::remove(entry->path() / anchor_entry, ignored);
                fs::remove_all(entry->path(), ignored);
            }
        }
    }

    fs::path folder_;
    io::File lock_;
};

OutputFolder::Way OutputFolder::way_to(const std::string& shown, const std::string& target, bool force) {
    if (!fs::exists(fs::symlink_status(target))) {
        return Way::create;
    }
    if (!fs::is_directory(target)) {
        fail("{} exists, and is not a folder; choose another output.", shown);
    }
    const auto entries = entries_of(target);
    const bool has_anchor = fs::exists(fs::path(target) / anchor_entry);
    const bool was_being_filled = fs::exists(fs::path(target) / work_folder_suffix) && !has_anchor;
    const auto is_leftover = [&](const fs::path& entry) {
        return was_being_filled && (is_own_entry(entry) || entry.filename() == work_folder_suffix);
    };
    if (std::all_of(entries.begin(), entries.end(), is_leftover)) {
        return Way::fill;
    }
    const bool own = has_anchor && otf2::is_own_archive(fs::path(target) / anchor_entry);
    if (!own) {
        fail("{} exists and is not empty{}; choose another output.", shown,
             force ? ", and --force replaces only an archive that froom-mpi wrote" : "");
    }
    if (!force) {
        fail("{} exists and is not empty; --force replaces the merge in it.", shown);
    }
    return Way::replace;
}

void OutputFolder::check(const std::string& target, bool force) {
    way_to(target, resolved(target), force);
}

OutputFolder::OutputFolder(const std::string& target, bool force) : shown_(target), target_(resolved(target)) {
    const fs::path inside = fs::path(target_) / work_folder_suffix;
    if (fs::exists(beside(target_))) {
        const Workplace cleared(beside(target_), shown_);
    }
    if (fs::exists(inside) && fs::exists(fs::path(target_) / anchor_entry)) {
        const Workplace cleared(inside, shown_);
    }
    way_ = way_to(shown_, target_, force);
    std::error_code error;
    if (fs::create_directories(fs::path(target_).parent_path(), error); error) {
        fail("cannot create {}: {}.", shown_, error.message());
    }
    workplace_ = std::make_unique<Workplace>(way_ == Way::fill ? inside : beside(target_), shown_);
    if (way_to(shown_, target_, force) != way_) {
        fail("another merge has just written {}.", shown_);
    }
    if (way_ == Way::fill) {
        for (const std::string_view leftover : own_entries) {
            fs::remove_all(fs::path(target_) / leftover);
        }
    }
    workplace_->make_work_folder(shown_);
}

OutputFolder::~OutputFolder() = default;

const std::string& OutputFolder::work() const {
    return workplace_->work;
}

void OutputFolder::commit(bool sync) {
    if (way_ == Way::create) {
        move_entry(work(), target_);
    } else {
        way_ == Way::fill ? fill() : replace();
    }
    if (sync) {
        io::File::open(way_ == Way::fill ? fs::path(target_) : fs::path(target_).parent_path()).sync();
    }
}

void OutputFolder::fill() {
    auto entries = entries_of(work());
    std::partition(entries.begin(), entries.end(),
                   [](const fs::path& entry) { return entry.filename() != anchor_entry; });
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
        try {
            move_entry(*entry, target_ / entry->filename());
        } catch (const Error&) {
            std::for_each(entries.begin(), entry,
                          [&](const fs::path& moved) { fs::remove_all(target_ / moved.filename()); });
            throw;
        }
    }
}

void OutputFolder::replace() {
    // What the user has put beside the old archive is not ours to remove.
    for (const fs::path& entry : entries_of(target_)) {
        if (!is_own_entry(entry) && !fs::exists(work() / entry.filename())) {
            fs::copy(entry, work() / entry.filename(), fs::copy_options::recursive | fs::copy_options::copy_symlinks);
        }
    }
    if (::renameat2(AT_FDCWD, work().c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) {
        return;
    }
    // Network file systems cannot exchange, so the target is absent for a moment.
    const std::string old = work() + ".old";
    move_entry(target_, old);
    try {
        move_entry(work(), target_);
    } catch (const Error&) {
        move_entry(old, target_);
        throw;
    }
}

} // namespace froom::pipeline
