// Preloaded, it makes the files beneath $SLOW_FOLDER as slow to reach as on a busy parallel file system, and at the end
// prints how often they were reached.

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

std::atomic<unsigned long> calls;

[[gnu::destructor]] void print_calls() {
    std::fprintf(stderr, "slow calls: %lu\n", calls.load());
}

/// A relative path is taken to lie there too.
void reach(const char* path) {
    const char* folder = std::getenv("SLOW_FOLDER");
    const std::string_view name = path == nullptr ? "" : path;
    if (folder != nullptr && !name.empty() && (!name.starts_with('/') || name.starts_with(folder))) {
        ++calls;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

} // namespace

// The symbol is set apart from the name, so that these need not agree with the C library's declarations.
#define FROOM_SLOW(SYMBOL, RESULT, PARAMETERS, ARGUMENTS)                                                              \
    RESULT slow_##SYMBOL PARAMETERS __asm__(#SYMBOL);                                                                  \
    RESULT slow_##SYMBOL PARAMETERS {                                                                                  \
        static const auto next = reinterpret_cast<decltype(&slow_##SYMBOL)>(::dlsym(RTLD_NEXT, #SYMBOL));              \
        reach(path);                                                                                                   \
        return next ARGUMENTS;                                                                                         \
    }
#define FROOM_SLOW_AND_64(SYMBOL, ...) FROOM_SLOW(SYMBOL, __VA_ARGS__) FROOM_SLOW(SYMBOL##64, __VA_ARGS__)

// clang-format off
FROOM_SLOW_AND_64(open, int, (const char* path, int flags, unsigned mode), (path, flags, mode))
FROOM_SLOW_AND_64(openat, int, (int at, const char* path, int flags, unsigned mode), (at, path, flags, mode))
FROOM_SLOW_AND_64(fopen, std::FILE*, (const char* path, const char* mode), (path, mode))
FROOM_SLOW_AND_64(stat, int, (const char* path, void* status), (path, status))
FROOM_SLOW_AND_64(lstat, int, (const char* path, void* status), (path, status))
FROOM_SLOW_AND_64(fstatat, int, (int at, const char* path, void* status, int flags), (at, path, status, flags))
FROOM_SLOW(statx, int, (int at, const char* path, int flags, unsigned mask, void* status), (at, path, flags, mask, status))
FROOM_SLOW(realpath, char*, (const char* path, char* resolved), (path, resolved))
FROOM_SLOW(opendir, void*, (const char* path), (path))
FROOM_SLOW(mkdir, int, (const char* path, unsigned mode), (path, mode))
FROOM_SLOW(mkdirat, int, (int at, const char* path, unsigned mode), (at, path, mode))
// clang-format on
