#pragma once

// What all our uses of libotf2 share.

#include "model/value.hpp"

#include <otf2/otf2.h>

#include <exception>
#include <memory>
#include <string>

namespace froom::otf2 {

/// Takes libotf2's error messages while it lives. libotf2 would print them, and logs some failed writes while it
/// still returns success.
class ErrorWatch {
public:
    ErrorWatch();
    ErrorWatch(const ErrorWatch&) = delete;
    ErrorWatch& operator=(const ErrorWatch&) = delete;
    ~ErrorWatch();

    [[nodiscard]] bool any() const { return !first_.empty(); }
    /// The first error, which is the cause of the others.
    [[nodiscard]] std::string cause() const { return any() ? first_ : "libotf2 gives no reason"; }
    /// Throws a plain Error if the cause lies in the system and not in the file, which --salvage must not give up.
    void refuse_system_failure(const std::string& path) const;

private:
    static OTF2_ErrorCode take(void* unused, const char* file, std::uint64_t line, const char* function,
                               OTF2_ErrorCode code, const char* format, va_list arguments);

    std::string first_;
    int first_errno_ = 0;
    ErrorWatch* outer_;
};

/// Carries an exception past libotf2's C frames.
class CallbackGuard {
public:
    template <class Work>
    OTF2_CallbackCode run(Work&& work) noexcept {
        try {
            work();
            return OTF2_CALLBACK_SUCCESS;
        } catch (...) {
            pending_ = std::current_exception();
            return OTF2_CALLBACK_INTERRUPT;
        }
    }

    void rethrow() const {
        if (pending_) {
            std::rethrow_exception(pending_);
        }
    }

private:
    std::exception_ptr pending_;
};

template <auto release>
struct Release {
    template <class T>
    void operator()(T* handle) const {
        release(handle);
    }
};

/// Owns a handle of libotf2.
template <class T, auto release>
using Handle = std::unique_ptr<T, Release<release>>;
using ReaderHandle = Handle<OTF2_Reader, OTF2_Reader_Close>;

/// Null on failure.
ReaderHandle open_reader(const std::string& anchor);

Value from_library(OTF2_Type type, OTF2_AttributeValue value);
OTF2_AttributeValue to_library(const Value& value);

} // namespace froom::otf2
