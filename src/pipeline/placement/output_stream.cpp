#include "pipeline/placement/output_stream.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <thread>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

int open_stream(const std::string& path, const std::function<void()>& wait) {
    // The copy shares its position, where opening the path anew would write over what a shell has put in a file.
    if (const auto descriptor = descriptor_named(path)) {
        return ::fcntl(*descriptor, F_DUPFD_CLOEXEC, 0);
    }
    const bool is_fifo = fs::is_fifo(path);
    for (;;) {
        const int descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
        if (descriptor >= 0) {
            ::fcntl(descriptor, F_SETFL, 0);
        }
        if (descriptor >= 0 || errno != ENXIO || !is_fifo) {
            return descriptor;
        }
        wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

} // namespace

std::optional<int> descriptor_named(const std::string& path) {
    constexpr int most_links = 40;
    std::error_code error;
    fs::path link = fs::absolute(path, error);
    for (int links = 0; links < most_links && fs::is_symlink(link, error); ++links) {
        if (fs::equivalent(link.parent_path(), "/proc/self/fd", error)) {
            return std::stoi(link.filename());
        }
        link = link.parent_path() / fs::read_symlink(link, error);
    }
    return std::nullopt;
}

bool is_stream(const std::string& path) {
    std::error_code absent;
    const fs::file_status status = fs::status(path, absent);
    return fs::is_fifo(status) || fs::is_character_file(status) || descriptor_named(path).has_value();
}

OutputStream::OutputStream(const std::string& target, const std::function<void()>& wait) : target_(-1, target) {
    const int descriptor = open_stream(target, wait);
    if (descriptor < 0) {
        io::fail_with_errno("write", target);
    }
    target_ = io::File(descriptor, target);
    folder_ = io::scratch_folder() + "/froom-XXXXXX";
    if (::mkdtemp(folder_.data()) == nullptr) {
        io::fail_with_errno("create the scratch folder (set TMPDIR to move it)", folder_);
    }
}

OutputStream::~OutputStream() {
    ::unlink(path().c_str());
    ::rmdir(folder_.c_str());
}

void OutputStream::commit() {
    const io::File source = io::File::open(path());
    ::unlink(path().c_str()); // a reader may take so long that we are killed
    ::rmdir(folder_.c_str());
    io::copy_content(source, target_);
    target_.close();
}

} // namespace froom::pipeline
