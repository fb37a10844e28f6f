#include "command.hpp"
namespace froom::app {
po::options_description source_options(Job&, bool) {
    return option_group("Other formats");
}
} // namespace froom::app
