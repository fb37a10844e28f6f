#include "froom/error.hpp"
#include "pipeline/attach_metrics.hpp"
#include "sources/metrics/metric_source.hpp"
namespace froom {
void pipeline::attach_metrics(Context, const Job&, Trace&) {
    throw Error("not built yet");
}
bool sources::is_certainly_metrics(std::string_view) {
    return false;
}
Trace sources::read_metrics(const Request&, const std::string&, Pass&) {
    throw Error("not built yet");
}
} // namespace froom
