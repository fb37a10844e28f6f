#include "pipeline/commands/json_writer.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"
#include "pipeline/commands/account.hpp"

namespace froom::pipeline {

JsonWriter::JsonWriter(const char* format, std::uint64_t version) {
    writer_.SetIndent(' ', 2);
    writer_.StartObject();
    put("format", format);
    put("version", version);
}

std::string JsonWriter::finish() {
    writer_.EndObject();
    return std::string(buffer_.GetString(), buffer_.GetSize()) + '\n';
}

void JsonWriter::name(const char* key) {
    if (key != nullptr) {
        writer_.Key(key);
    }
}

void JsonWriter::put(const char* key, std::string_view text) {
    const std::string valid = valid_utf8(text);
    name(key);
    writer_.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void JsonWriter::put(const char* key, std::uint64_t number) {
    name(key);
    writer_.Uint64(number);
}

void JsonWriter::put(const char* key, double number) {
    name(key);
    writer_.Double(number);
}

void JsonWriter::put_flag(const char* key, bool flag) {
    name(key);
    writer_.Bool(flag);
}

void JsonWriter::put_null(const char* key) {
    name(key);
    writer_.Null();
}

void JsonWriter::put_clock(const Clock& clock) {
    object("clock", [&] {
        put("ticks_per_second", clock.rate);
        put("global_offset", clock.offset);
        put("length", clock.length);
        clock.realtime ? put("wall_clock", format_date(*clock.realtime)) : put_null("wall_clock");
    });
}

void JsonWriter::put_definitions(const char* key, const std::array<std::uint64_t, all_kinds>& counts) {
    object(key, [&] {
        for (std::size_t kind = 0; kind < all_kinds; ++kind) {
            put(plural_name(static_cast<Kind>(kind)), counts[kind]);
        }
    });
}

} // namespace froom::pipeline
