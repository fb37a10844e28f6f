#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace froom::unify {

/// A region's name without what differs between two builds of the same code.
struct NormalName {
    /// Demangled; without clone suffixes, blanks between tokens, and the folder and line of an OpenMP construct.
    std::string name;
    /// The demangled canonical name, if that is mangled. It tells overloads apart where the name does not.
    std::string signature;
    /// The line in the name of an OpenMP construct, or 0.
    std::uint32_t line = 0;
};

NormalName normalise(std::string_view name, std::string_view canonical_name);

/// In lower case, and without trailing underscores.
std::string fortran_form(std::string_view name);

bool is_fortran_source(std::string_view file);

} // namespace froom::unify
