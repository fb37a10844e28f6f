#pragma once

#include "sources/log/catalog.hpp"

namespace froom::sources::chrome {

/// The region of a slice, with the paradigm, role and source line that its name and category show.
Ref<Region> region_of(logs::Catalog& catalog, std::string_view name, std::string_view category);

} // namespace froom::sources::chrome
