#pragma once

// OTF2's enumerators in lower case. A value newer than these lists is given as its number.

#include <string>

namespace froom::tables {

std::string location_type_name(unsigned type);
std::string paradigm_name(unsigned paradigm);
std::string role_name(unsigned role);
std::string metric_mode_name(unsigned mode);
std::string collective_name(unsigned operation);
std::string io_mode_name(unsigned mode);

} // namespace froom::tables
