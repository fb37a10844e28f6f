#include "froom/error.hpp"
#include "sources/source.hpp"
namespace froom::sources {
bool is_source_folder(const std::string&) {
    return false;
}
Trace read_source(const Request&, Pass&) {
    throw Error("not built yet");
}
} // namespace froom::sources
