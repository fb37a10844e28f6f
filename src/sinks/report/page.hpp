#pragma once

#include <string_view>

namespace froom::sinks::report {

/// The files in page/, put together by the build. The data goes between the two.
extern const std::string_view page_before_data;
extern const std::string_view page_after_data;

} // namespace froom::sinks::report
