#include "froom/error.hpp"
#include "operators/apply.hpp"
namespace froom::operators {
void check(const Step&) {}
void apply(Context, const std::vector<Step>&, Trace&, SideFiles&) {
    throw Error("not built yet");
}
std::vector<std::int64_t> fit_offsets(Context, const std::vector<Step>&, const Trace&) {
    throw Error("not built yet");
}
} // namespace froom::operators
