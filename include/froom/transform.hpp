#pragma once

namespace froom {

struct Transform {};

} // namespace froom
