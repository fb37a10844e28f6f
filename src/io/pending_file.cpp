#include "io/pending_file.hpp"

#include "io/file.hpp"
#include "model/error.hpp"

#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <random>

namespace froom::io {

std::string unique_name() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}", random(), random());
}

PendingFile::PendingFile(std::string target) : target_(std::move(target)) {
    const std::filesystem::path path(target_);
    const std::filesystem::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (std::filesystem::is_directory(path)) {
        fail("cannot write {}: it is a folder.", target_);
    }
    if (::access(folder.c_str(), W_OK) != 0) {
        fail_with_errno("write", target_);
    }
    path_ = folder / fmt::format(".{}.froom-{}", path.filename().string(), unique_name());
}

PendingFile::~PendingFile() {
    ::unlink(path_.c_str());
}

void PendingFile::commit() {
    if (std::rename(path_.c_str(), target_.c_str()) != 0) {
        fail_with_errno("write", target_);
    }
}

} // namespace froom::io
