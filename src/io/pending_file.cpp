#include "io/pending_file.hpp"

#include "model/error.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

namespace froom::io {
namespace {

namespace fs = std::filesystem;

/// Beside each pending file stands a file with this ending, which its writer keeps locked.
constexpr const char* lock_suffix = ".lock";

void remove_abandoned(const fs::path& folder, const std::string& prefix) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        const fs::path& path = entry->path();
        if (path.filename().native().starts_with(prefix) && path.extension() == lock_suffix) {
            const File lock(::open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW), path);
            if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0) {
                ::unlink(fs::path(path).replace_extension().c_str());
                ::unlink(path.c_str());
            }
        }
    }
}

} // namespace

void keep_permissions(const std::string& replaced, const std::string& fresh) {
    struct stat before {};
    struct stat now {};
    if (::stat(replaced.c_str(), &before) == 0 && ::stat(fresh.c_str(), &now) == 0 &&
        (now.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        const bool same_group = ::chown(fresh.c_str(), now.st_uid, before.st_gid) == 0;
        ::chmod(fresh.c_str(), before.st_mode & (S_IRWXU | (same_group ? S_IRWXG : 0U) | S_IRWXO));
    }
}

std::string hidden_name(const std::string& name) {
    constexpr std::size_t longest = 200;
    return name.size() <= longest ? '.' + name : fmt::format(".{:016x}", std::hash<std::string>()(name));
}

std::string unique_name() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

PendingFile::PendingFile(std::string target) : target_(std::move(target)), lock_(-1, "") {
    const fs::path path(target_);
    const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (::access(folder.c_str(), W_OK) != 0) {
        fail_with_errno("write", target_);
    }
    const std::string prefix = hidden_name(path.filename()) + ".froom-";
    remove_abandoned(folder, prefix);
    path_ = folder / (prefix + unique_name());
    lock_ = File::create(path_ + lock_suffix);
    ::flock(lock_.descriptor(), LOCK_EX); // where this fails, nobody can lock it to remove our file either
}

PendingFile::~PendingFile() {
    ::unlink(path_.c_str());
    ::unlink(lock_.path().c_str());
}

void PendingFile::commit() {
    keep_permissions(target_, path_);
    if (std::rename(path_.c_str(), target_.c_str()) != 0) {
        fail_with_errno("write", target_);
    }
}

} // namespace froom::io
