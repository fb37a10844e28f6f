#pragma once

#include <string>

namespace froom::sinks::report {

/// The files in page/, put together by the build. The data goes between the two.
std::string page_before_data();
std::string page_after_data();

} // namespace froom::sinks::report
