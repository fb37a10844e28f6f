#pragma once

#include "froom/error.hpp"

#include <fmt/core.h>

#include <string>
#include <utility>

namespace froom {

template <class Exception = Error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> text, Args&&... args) {
    throw Exception(fmt::format(text, std::forward<Args>(args)...));
}

/// An input is cut short or corrupt. Only this kind of error can be salvaged.
class Damage : public Error {
public:
    Damage(const std::string& cause, const std::string& remedy) : Error(cause + "\n  " + remedy), cause_(cause) {}

    /// The file and the place, without the remedy.
    [[nodiscard]] const char* cause() const { return cause_.what(); }

private:
    std::runtime_error cause_;
};

} // namespace froom
