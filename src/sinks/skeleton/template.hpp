#pragma once

#include <string_view>

namespace froom::sinks::skeleton {

/// skeleton.c.in, in which each @name@ is to be filled in.
extern const std::string_view c_template;

} // namespace froom::sinks::skeleton
