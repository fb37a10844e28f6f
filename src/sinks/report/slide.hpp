#pragma once

#include "sinks/report/subject.hpp"

namespace froom::sinks::report {

/// The inputs, the timeline and the first metrics as one SVG picture, with no script and no style sheet.
std::string slide_svg(const Subject& subject);

} // namespace froom::sinks::report
