#pragma once

// The names that anonymising keeps. Whatever is not recognised here is replaced.

#include "model/definitions.hpp"

namespace froom::operators::anonymizing {

/// How much of a region's name is that of a public interface: all of "MPI_Send", none of a user's function, and the
/// construct of "!$omp for @solver.c:12".
std::size_t public_length(std::string_view name, const Region& region);

/// Whether a region's file only names an interface, as "MPI" does.
bool is_interface_file(std::string_view file);

/// Whether a name is a usual one for a level of the system tree, as "node" is.
bool is_node_class(std::string_view name);

/// Whether a name consists of numbers and of words that tracers use for every run, as "OMP thread 3" does.
bool is_generic(std::string_view name);

} // namespace froom::operators::anonymizing
