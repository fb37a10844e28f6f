#pragma once

// The names of regions that anonymising keeps: those of public interfaces and of vendors' libraries.

#include "model/definitions.hpp"

namespace froom::operators::anonymizing {

/// How much of a region's name is public: all of "MPI_Send", none of a user's function, the construct of
/// "!$omp for @solver.c:12", and a library's kernel up to the first word that the library would not use.
std::size_t public_length(std::string_view name, const Region& region);

/// Whether a region's file only names an interface, as "MPI" does.
bool is_interface_file(std::string_view file);

} // namespace froom::operators::anonymizing
