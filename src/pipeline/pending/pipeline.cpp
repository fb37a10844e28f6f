#include "froom/error.hpp"
#include "operators/join_worlds.hpp"
namespace froom::operators {
void join_worlds(Context, Trace&) {
    throw Error("not built yet");
}
} // namespace froom::operators
