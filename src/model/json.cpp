#include "model/json.hpp"

#include "model/text.hpp"

namespace froom {

std::string json_document(const Json& document) {
    return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string json_text(std::string_view text) {
    return Json(valid_utf8(text)).dump();
}

} // namespace froom
