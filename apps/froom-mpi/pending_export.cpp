#include "command.hpp"
namespace froom::app {
Result export_command(const Invocation&) {
    throw Error("not built yet");
}
} // namespace froom::app
