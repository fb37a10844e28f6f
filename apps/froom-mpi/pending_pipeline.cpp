#include "command.hpp"
namespace froom::app {
Result run_command(const Invocation&) {
    throw Error("not built yet");
}
Result verify_command(const Invocation&) {
    throw Error("not built yet");
}
std::string pipeline_text(const Job&) {
    throw Error("not built yet");
}
} // namespace froom::app
