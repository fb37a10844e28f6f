#include "sources/json/json_attributes.hpp"

namespace froom::sources::json {

Value value_of(const Token& token, logs::Catalog& catalog) {
    if (token.kind == Token::Kind::number) {
        if (const auto integer = token.integer()) {
            return Value::of(*integer);
        }
        if (const auto large = whole_number<std::uint64_t>(token.text)) {
            return Value::of(*large);
        }
        if (const auto real = token.real()) {
            return Value::of(*real);
        }
    }
    return Value::of(token.is_container() ? catalog.text(token.compact()) : catalog.text(token.text));
}

void add_attribute(logs::LogBuilder& log, std::string_view name, const Token& token) {
    const Value value = value_of(token, log.catalog);
    const bool is_json = token.kind != Token::Kind::string && token.kind != Token::Kind::number;
    log.attribute(log.catalog.attribute(name, value.type, is_json), value);
}

} // namespace froom::sources::json
