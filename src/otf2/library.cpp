#include "otf2/library.hpp"

#include "io/file.hpp"
#include "otf2/format.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>

namespace froom::otf2 {
namespace {

thread_local ErrorWatch* innermost_watch = nullptr;

/// libotf2 has one error callback for all threads. It is ours for as long as any of them watches.
struct Watchers {
    std::mutex mutex;
    std::size_t count = 0;
    OTF2_ErrorCallback previous = nullptr;
} watchers;

} // namespace

ErrorWatch::ErrorWatch() : outer_(std::exchange(innermost_watch, this)) {
    const std::lock_guard lock(watchers.mutex);
    if (watchers.count++ == 0) {
        watchers.previous = OTF2_Error_RegisterCallback(take, nullptr);
    }
}

ErrorWatch::~ErrorWatch() {
    innermost_watch = outer_;
    const std::lock_guard lock(watchers.mutex);
    if (--watchers.count == 0) {
        OTF2_Error_RegisterCallback(watchers.previous, nullptr);
    }
}

OTF2_ErrorCode ErrorWatch::take(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char* format,
                                va_list arguments) {
    // libotf2's own words for errno mislead: an exceeded quota is "Reserved".
    const int cause = code >= OTF2_ERROR_E2BIG && code <= OTF2_ERROR_EXDEV ? errno : 0;
    ErrorWatch* watch = innermost_watch;
    if (watch != nullptr && !watch->any() && code > OTF2_SUCCESS) {
        std::array<char, 512> detail{};
        if (format != nullptr) {
            std::vsnprintf(detail.data(), detail.size(), format, arguments);
        }
        watch->first_errno_ = cause;
        const char* description = cause != 0 ? std::strerror(cause) : OTF2_Error_GetDescription(code);
        CallbackGuard().run([&] { watch->first_ = std::string(description) + ": " + detail.data(); });
    }
    return code;
}

void ErrorWatch::refuse_system_failure(const std::string& path) const {
    for (const int failure : {EIO, EACCES, EPERM, EMFILE, ENFILE, ESTALE, ETIMEDOUT}) {
        if (first_errno_ == failure) {
            errno = failure;
            io::fail_with_errno("read", path);
        }
    }
}

ReaderHandle open_reader(const std::string& anchor) {
    ++io::counters().opened;
    ReaderHandle reader(OTF2_Reader_Open(anchor.c_str()));
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()) != OTF2_SUCCESS) {
        reader.reset();
    }
    return reader;
}

Value from_library(OTF2_Type type, OTF2_AttributeValue value) {
    return {type, low_bytes(std::bit_cast<std::uint64_t>(value), Value::width(type))};
}

OTF2_AttributeValue to_library(const Value& value) {
    return std::bit_cast<OTF2_AttributeValue>(value.bits);
}

} // namespace froom::otf2
