#include "command.hpp"
namespace froom::app {
Result report_command(const Invocation&) {
    throw Error("not built yet");
}
} // namespace froom::app
