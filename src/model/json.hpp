#pragma once

// Costly to compile, so no header includes it but those that only JSON's writers use.

#include <nlohmann/json.hpp>

#include <string>

namespace froom {

/// A document that fits in memory. Members keep their order, and finding one takes time in proportion to their number.
using Json = nlohmann::ordered_json;

/// The text of a file: indented, with a line end. Bytes that are not UTF-8 become U+FFFD, and nan and inf become null.
std::string json_document(const Json& document);

} // namespace froom
