#include "sinks/report/report.hpp"
#include "froom/error.hpp"
namespace froom::sinks {
std::string write_report(Context, const Trace&, const std::string&, const std::string&) {
    throw Error("not built yet");
}
} // namespace froom::sinks
