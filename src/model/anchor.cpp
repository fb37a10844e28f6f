#include "model/anchor.hpp"

namespace froom {

const std::string* Anchor::property(std::string_view name) const {
    for (const auto& [key, value] : properties) {
        if (key == name) {
            return &value;
        }
    }
    return nullptr;
}

void Anchor::set_property(std::string_view name, std::string value) {
    for (auto& [key, old] : properties) {
        if (key == name) {
            old = std::move(value);
            return;
        }
    }
    properties.emplace_back(name, std::move(value));
}

} // namespace froom
