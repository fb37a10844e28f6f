#pragma once

#include "model/serial.hpp"

#include <string>
#include <vector>

namespace froom {

/// What an archive says of itself.
struct Anchor {
    std::string creator;
    std::string machine;
    std::string description;
    std::vector<std::pair<std::string, std::string>> properties;
    FROOM_FIELDS(creator, machine, description, properties)

    /// Null if there is no such property.
    [[nodiscard]] const std::string* property(std::string_view name) const;
    void set_property(std::string_view name, std::string value);
};

/// How the creator of our own archives begins.
inline constexpr std::string_view own_creator = "froom-mpi";

/// The location properties that say where a location came from.
inline constexpr std::string_view input_index_property = "FROOM::INPUT_INDEX";
inline constexpr std::string_view input_location_property = "FROOM::INPUT_LOCATION";
inline constexpr std::string_view input_label_property = "FROOM::INPUT_LABEL";

} // namespace froom
