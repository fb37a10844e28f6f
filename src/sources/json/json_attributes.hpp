#pragma once

#include "sources/json/json_cursor.hpp"
#include "sources/log/log_builder.hpp"

namespace froom::sources::json {

/// A number as an integer if it is one and fits, or else as a double; all else as text. Containers stay JSON.
Value value_of(const Token& token, logs::Catalog& catalog);

/// Gives the next event of the log that value.
void add_attribute(logs::LogBuilder& log, std::string_view name, const Token& token);

} // namespace froom::sources::json
