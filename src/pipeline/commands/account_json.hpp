#pragma once

// What the summary and `info` both say.

#include "model/definitions.hpp"
#include "model/json.hpp"

namespace froom::pipeline {

Json clock_json(const Clock& clock);
Json definitions_json(const std::array<std::uint64_t, all_kinds>& counts);

} // namespace froom::pipeline
