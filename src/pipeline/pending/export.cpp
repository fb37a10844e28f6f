#include "sinks/export/export.hpp"
#include "froom/error.hpp"
namespace froom::sinks {
void check_export(const Output&) {}
std::string write_export(Context, const Trace&, const Output&, const std::string&) {
    throw Error("not built yet");
}
} // namespace froom::sinks
