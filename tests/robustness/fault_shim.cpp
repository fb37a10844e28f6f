// Preloaded into froom-mpi to make one chosen file call fail, or to raise a signal there, so that no test has to time
// anything. It counts the calls on the files beneath one folder.
//
//   FAULT_FOLDER  that folder
//   FAULT_RANK    the only rank that is watched: a process under a launcher, or else one of two threads
//   FAULT_LOG     a file that gets a line "CALL PATH" for each call
//   FAULT_AT      the number of the chosen call, from 0
//   FAULT_ERRNO   the error with which it fails, or
//   FAULT_SIGNAL  the signal that is raised before it

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

#define FROOM_REAL(NAME) reinterpret_cast<decltype(&::NAME)>(::dlsym(RTLD_NEXT, #NAME))

namespace {

int setting(const char* name, int otherwise) {
    const char* text = std::getenv(name);
    return text == nullptr ? otherwise : std::stoi(text);
}

std::string path_of(int descriptor) {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
}

/// Closing an input can lose nothing, so it is not counted.
std::string path_if_written(int descriptor) {
    return (::fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY ? "" : path_of(descriptor);
}

bool watched(const std::string& path) {
    const char* folder = std::getenv("FAULT_FOLDER");
    return folder != nullptr && path.starts_with(folder) &&
           setting("OMPI_COMM_WORLD_RANK", setting("PMI_RANK", ::gettid() == ::getpid() ? 0 : 1)) ==
               setting("FAULT_RANK", 0);
}

/// Counts a call, and returns the error with which it is to fail, or 0.
int fault(const std::string& call, const std::string& path) {
    static int calls = 0;
    if (!watched(path)) {
        return 0;
    }
    if (const char* log = std::getenv("FAULT_LOG")) {
        static const int file = FROOM_REAL(open)(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        ::dprintf(file, "%s %s\n", call.c_str(), path.c_str());
    }
    if (calls++ != setting("FAULT_AT", -1)) {
        return 0;
    }
    if (const int signal = setting("FAULT_SIGNAL", 0)) {
        std::raise(signal);
    }
    return setting("FAULT_ERRNO", 0);
}

bool fails(const std::string& call, const std::string& path) {
    const int before = errno;
    const int error = fault(call, path);
    errno = error != 0 ? error : before;
    return error != 0;
}

/// As on a network file system, the file is closed and looks whole here. Only the result tells of the loss.
template <class Close>
int close_and_fail(int descriptor, Close close) {
    const int error = fault("close", path_if_written(descriptor));
    const int result = close();
    if (error == 0) {
        return result;
    }
    errno = error;
    return -1;
}

/// A folder that is opened only to shorten paths is not counted, since the program does without it.
int open_or_fail(int folder, const char* name, int flags, va_list rest) {
    const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    const std::string path = folder == AT_FDCWD ? name : path_of(folder) + '/' + name;
    const bool failed = (flags & O_PATH) == 0 && fails((flags & O_CREAT) != 0 ? "create" : "open", path);
    return failed ? -1 : FROOM_REAL(openat)(folder, name, flags, mode);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's own names are reserved
extern "C" {

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const int file = open_or_fail(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return file;
}

int openat(int folder, const char* name, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const int file = open_or_fail(folder, name, flags, rest);
    va_end(rest);
    return file;
}

FILE* fopen(const char* path, const char* mode) {
    return fails(*mode == 'r' ? "open" : "create", path) ? nullptr : FROOM_REAL(fopen)(path, mode);
}

ssize_t pread(int descriptor, void* data, size_t size, off_t offset) {
    return fails("read", path_of(descriptor)) ? -1 : FROOM_REAL(pread)(descriptor, data, size, offset);
}

ssize_t write(int descriptor, const void* data, size_t size) {
    return fails("write", path_of(descriptor)) ? -1 : FROOM_REAL(write)(descriptor, data, size);
}

size_t fwrite(const void* data, size_t size, size_t count, FILE* file) {
    return fails("write", path_of(::fileno(file))) ? 0 : FROOM_REAL(fwrite)(data, size, count, file);
}

int close(int descriptor) {
    return close_and_fail(descriptor, [&] { return FROOM_REAL(close)(descriptor); });
}

int fclose(FILE* file) {
    return close_and_fail(::fileno(file), [&] { return FROOM_REAL(fclose)(file); });
}

int fsync(int descriptor) {
    return fails("sync", path_of(descriptor)) ? -1 : FROOM_REAL(fsync)(descriptor);
}

int syncfs(int descriptor) noexcept {
    return fails("sync", path_of(descriptor)) ? -1 : FROOM_REAL(syncfs)(descriptor);
}

int mkdir(const char* path, mode_t mode) noexcept {
    return fails("mkdir", path) ? -1 : FROOM_REAL(mkdir)(path, mode);
}

int rename(const char* from, const char* to) noexcept {
    return fails("rename", to) ? -1 : FROOM_REAL(rename)(from, to);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
