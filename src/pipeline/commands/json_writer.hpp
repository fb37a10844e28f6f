#pragma once

#include "model/definitions.hpp"

#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

namespace froom::pipeline {

/// Writes the JSON of the summary and of `info`.
class JsonWriter {
public:
    /// Opens the top object, with the name and version of its format.
    JsonWriter(const char* format, std::uint64_t version);
    std::string finish();

    void put(const char* key, std::string_view text);
    void put(const char* key, std::uint64_t number);
    void put(const char* key, double number);
    void put_flag(const char* key, bool flag);
    void put_null(const char* key);
    /// The rate, offset, length and wall-clock time.
    void put_clock(const Clock& clock);
    void put_definitions(const char* key, const std::array<std::uint64_t, all_kinds>& counts);

    /// `key` is null within a list.
    template <class Fill>
    void object(const char* key, Fill fill) {
        name(key);
        writer_.StartObject();
        fill();
        writer_.EndObject();
    }

    template <class Fill>
    void list(const char* key, Fill fill) {
        name(key);
        writer_.StartArray();
        fill();
        writer_.EndArray();
    }

private:
    void name(const char* key);

    rapidjson::StringBuffer buffer_;
    rapidjson::PrettyWriter<rapidjson::StringBuffer> writer_{buffer_};
};

} // namespace froom::pipeline
