#include "pipeline/placement/output_folder.hpp"

#include "io/pending_file.hpp"
#include "model/error.hpp"
#include "otf2/anchor_file.hpp"
#include "pipeline/placement/own_files.hpp"
#include "pipeline/placement/targets.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <functional>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
    return {fs::directory_iterator(folder), fs::directory_iterator()};
}

bool is_taken(const fs::path& path) {
    std::error_code error;
    const fs::file_status status = fs::symlink_status(path, error);
    if (status.type() == fs::file_type::none) {
        fail("cannot write {}: {}.", path.string(), error.message());
    }
    return fs::exists(status);
}

fs::path beside(const fs::path& target) {
    return target.parent_path() / (io::hidden_name(target.filename()) + std::string(work_folder_suffix));
}

void move_entry(const fs::path& from, const fs::path& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) {
        io::fail_with_errno("move the result to", to);
    }
}

/// Moves that are taken back, last first, unless all of them succeed.
class Moves {
public:
    Moves() = default;
    Moves(const Moves&) = delete;
    Moves& operator=(const Moves&) = delete;
    ~Moves() {
        for (; !done_.empty(); done_.pop_back()) {
            std::rename(done_.back().second.c_str(), done_.back().first.c_str());
        }
    }

    /// Replaces nothing. Where both are folders, the entries move.
    void make(const fs::path& from, const fs::path& to) {
        if (!is_taken(to)) {
            move_entry(from, to);
            done_.emplace_back(from, to);
            return;
        }
        if (!fs::is_directory(from) || !fs::is_directory(fs::symlink_status(to))) {
            fail("{} is in the way of the result, and froom-mpi did not write it; move it away.", to.string());
        }
        for (const fs::path& entry : entries_of(from)) {
            make(entry, to / entry.filename());
        }
    }

    void keep() { done_.clear(); }

private:
    std::vector<std::pair<fs::path, fs::path>> done_;
};

} // namespace

std::string resolved(const std::string& path) {
    std::error_code error;
    const fs::path full = fs::weakly_canonical(fs::absolute(path), error);
    if (error) {
        fail("cannot use {}: {}.", path, error.message());
    }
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
                fs::remove(entry->path() / own_anchor, ignored);
                fs::remove_all(entry->path(), ignored);
            }
        }
    }

    fs::path folder_;
    io::File lock_;
};

OutputFolder::Way OutputFolder::way_to(const std::string& shown, const std::string& target, bool force) {
    if (!is_taken(target)) {
        return Way::create;
    }
    if (!fs::is_directory(target)) {
        fail("{} exists, and is not a folder; choose another output.", shown);
    }
    const fs::path anchor = fs::path(target) / own_anchor;
    const bool has_anchor = is_taken(anchor);
    // A merge that was killed in here may have moved some of its files, but not the anchor.
    const bool interrupted = !has_anchor && is_taken(fs::path(target) / work_folder_suffix);
    if (interrupted ? force || FolderContents(target).others.empty() : fs::is_empty(target)) {
        return Way::fill;
    }
    if (!interrupted && !(has_anchor && otf2::is_own_archive(anchor))) {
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
    if (is_taken(beside(target_))) {
        const Workplace cleared(beside(target_), shown_);
    }
    if (is_taken(inside) && is_taken(fs::path(target_) / own_anchor)) {
        const Workplace cleared(inside, shown_);
    }
    way_ = way_to(shown_, target_, force);
    std::error_code error;
    if (fs::create_directories(fs::path(target_).parent_path(), error); error) {
        fail("cannot create {}: {}.", shown_, error.message());
    }
    workplace_ = std::make_unique<Workplace>(way_ == Way::create ? beside(target_) : inside, shown_);
    if (way_to(shown_, target_, force) != way_) {
        fail("another merge has just written {}.", shown_);
    }
    if (way_ == Way::fill) {
        for (const fs::path& leftover : FolderContents(target_).merged) {
            fs::remove_all(leftover);
        }
    }
    workplace_->make_work_folder(shown_);
}

OutputFolder::~OutputFolder() = default;

const std::string& OutputFolder::work() const {
    return workplace_->work;
}

void OutputFolder::check_unchanged() const {
    if (!is_taken(target_)) {
        return;
    }
    const auto holds_an_archive = [&] {
        const FolderContents contents(target_);
        return !contents.merged.empty() ||
               std::any_of(contents.others.begin(), contents.others.end(),
                           [](const fs::path& entry) { return entry.extension() == otf2::anchor_suffix; });
    };
    const bool changed = way_ == Way::create ? !fs::is_directory(target_) || !fs::is_empty(target_)
                         : way_ == Way::fill ? holds_an_archive()
                                             : !otf2::is_own_archive(fs::path(target_) / own_anchor);
    if (changed) {
        fail("something else was written to {} during the merge, and stays as it is; choose another output.", shown_);
    }
}

void OutputFolder::commit(const std::set<fs::path>& superseded, bool sync) {
    const bool in_place = is_taken(target_);
    in_place ? exchange_entries(superseded) : move_entry(work(), target_);
    if (sync) {
        io::File::open(in_place ? fs::path(target_) : fs::path(target_).parent_path()).sync();
    }
}

void OutputFolder::exchange_entries(const std::set<fs::path>& superseded) {
    const auto is_anchor = [](const fs::path& entry) { return entry.filename() == own_anchor; };
    std::vector<fs::path> old = FolderContents(target_).merged;
    std::copy_if(superseded.begin(), superseded.end(), std::back_inserter(old),
                 [&](const fs::path& file) { return lies_in(file, target_); });
    std::partition(old.begin(), old.end(), is_anchor);
    std::vector<fs::path> fresh = entries_of(work());
    std::partition(fresh.begin(), fresh.end(), std::not_fn(is_anchor));

    Moves moves;
    for (std::size_t at = 0; at < old.size(); ++at) {
        if (is_taken(old[at])) {
            io::keep_permissions(old[at], work() / old[at].lexically_relative(target_));
            moves.make(old[at], fmt::format("{}.old{}", work(), at));
        }
    }
    for (const fs::path& entry : fresh) {
        moves.make(entry, target_ / entry.filename());
    }
    moves.keep();
}

} // namespace froom::pipeline
