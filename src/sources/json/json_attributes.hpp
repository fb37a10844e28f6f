#pragma once

#include "sources/json/json_cursor.hpp"
#include "sources/log/catalog.hpp"

namespace froom::sources::json {

/// A number as an integer if it is one and fits, or else as a double; all else as text. Containers stay JSON.
Value value_of(const Token& token, logs::Catalog& catalog);

} // namespace froom::sources::json
