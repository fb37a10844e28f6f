#pragma once

#include <string>
#include <vector>

namespace froom {

/// The first few names, for a message: "a, b, c and 12 more".
inline std::string listing(const std::vector<std::string>& names, std::size_t most = 4) {
    std::string text;
    for (std::size_t at = 0; at < names.size() && at < most; ++at) {
        text.append(at == 0 ? "" : ", ").append(names[at]);
    }
    return names.size() <= most ? text : text + " and " + std::to_string(names.size() - most) + " more";
}

} // namespace froom
