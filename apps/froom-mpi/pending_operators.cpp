#include "command.hpp"
namespace froom::app {
OperatorOptions operator_options() {
    return {option_group("Operators"), [](Job&) {}};
}
} // namespace froom::app
