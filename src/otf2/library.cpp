#include "otf2/library.hpp"

#include "io/file.hpp"
#include "otf2/format.hpp"

#include <array>
#include <cstdio>

namespace froom::otf2 {
namespace {

ErrorWatch*& innermost_watch() {
    thread_local ErrorWatch* watch = nullptr;
    return watch;
}

} // namespace

ErrorWatch::ErrorWatch()
    : outer_(std::exchange(innermost_watch(), this)), previous_(OTF2_Error_RegisterCallback(take, nullptr)) {}

ErrorWatch::~ErrorWatch() {
    innermost_watch() = outer_;
    OTF2_Error_RegisterCallback(previous_, nullptr);
}

OTF2_ErrorCode ErrorWatch::take(void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char* format,
                                va_list arguments) {
    ErrorWatch* watch = innermost_watch();
    if (watch != nullptr && !watch->any() && code > OTF2_SUCCESS) {
        std::array<char, 512> detail{};
        if (format != nullptr) {
            std::vsnprintf(detail.data(), detail.size(), format, arguments);
        }
        CallbackGuard().run(
            [&] { watch->first_ = std::string(OTF2_Error_GetDescription(code)) + ": " + detail.data(); });
    }
    return code;
}

ReaderHandle open_reader(const std::string& anchor) {
    ++io::counters().opened;
    ReaderHandle reader(OTF2_Reader_Open(anchor.c_str()));
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()) != OTF2_SUCCESS) {
        reader.reset();
    }
    return reader;
}

Value from_library(OTF2_Type type, OTF2_AttributeValue value) {
    return {type, low_bytes(std::bit_cast<std::uint64_t>(value), Value::width(type))};
}

OTF2_AttributeValue to_library(const Value& value) {
    return std::bit_cast<OTF2_AttributeValue>(value.bits);
}

} // namespace froom::otf2
