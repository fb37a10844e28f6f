#include "unify/region_names.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace froom::unify {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_word_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

/// Takes one clone suffix off the end: "[clone .cold]", ".isra.0".
bool strip_clone_suffix(std::string_view& name) {
    if (name.ends_with(']')) {
        const std::size_t start = name.rfind("[clone ");
        const bool found = start != std::string_view::npos && name.find(']', start) == name.size() - 1;
        name = found ? trimmed(name.substr(0, start)) : name;
        return found;
    }
    if (name.find('.') == std::string_view::npos) {
        return false;
    }
    std::string_view rest = name.substr(0, name.find_last_not_of(digits) + 1);
    const bool numbered = rest.size() < name.size() && rest.ends_with('.');
    rest = numbered ? rest.substr(0, rest.size() - 1) : name;
    // Without a number, ".part" or ".clone" is more likely a method of a Python or Java class.
    constexpr std::array<std::string_view, 9> clones{".constprop", ".isra", ".part",        ".cold",      ".clone",
                                                     ".lto_priv",  ".llvm", ".specialized", ".localalias"};
    for (const std::string_view clone : clones) {
        if (rest.size() > clone.size() && rest.ends_with(clone) &&
            (numbered || clone == ".cold" || clone == clones.back())) {
            name = rest.substr(0, rest.size() - clone.size());
            return true;
        }
    }
    return false;
}

std::string_view without_clone_suffixes(std::string_view name) {
    while (strip_clone_suffix(name)) {
    }
    return name;
}

/// Empty unless the name is mangled C++.
std::string signature_of(std::string_view name) {
    return std::string(without_clone_suffixes(demangled(name).value_or("")));
}

/// Keeps a blank only between two words: demanglers differ in "a<b<int> >" and "char const *".
std::string squeezed(std::string text) {
    std::size_t kept = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool between_words = kept != 0 && is_word_character(text[kept - 1]) && is_word_character(text[at + 1]);
        if (text[at] != ' ' || between_words) {
            text[kept++] = text[at];
        }
    }
    text.resize(kept);
    return text;
}

/// "!$omp parallel @src/file.c:42" becomes "!$omp parallel @file.c".
void strip_construct_position(NormalName& normal) {
    std::string& name = normal.name;
    const std::size_t at = name.rfind('@');
    const std::size_t colon = name.find(':', at);
    if (colon == std::string::npos || name.find_first_not_of("0123456789:-", colon) != std::string::npos) {
        return;
    }
    std::from_chars(name.data() + colon + 1, name.data() + name.size(), normal.line);
    name.erase(colon);
    if (const std::size_t slash = name.rfind('/'); slash != std::string::npos && slash > at) {
        name.erase(at + 1, slash - at);
    }
}

} // namespace

NormalName normalise(std::string_view name, std::string_view canonical_name) {
    name = without_clone_suffixes(name);
    NormalName normal{signature_of(name), signature_of(without_clone_suffixes(canonical_name))};
    if (normal.name.empty()) {
        // A compiler's own spelling of a C++ name has the return type and its own typedefs, unlike the demangler's.
        const bool has_parameters = !normal.signature.empty() && name.find('(') != std::string_view::npos;
        normal.name = has_parameters ? normal.signature : name;
    }
    if (name.starts_with("!$")) {
        strip_construct_position(normal);
    }
    if (normal.name.find(' ') != std::string::npos) {
        normal.name = squeezed(std::move(normal.name));
    }
    return normal;
}

std::string fortran_form(std::string_view name) {
    return lower_case(name.substr(0, name.find_last_not_of('_') + 1));
}

bool is_fortran_source(std::string_view file) {
    constexpr std::array<std::string_view, 10> endings{".f",   ".for", ".ftn", ".fpp", ".f77",
                                                       ".f90", ".f95", ".f03", ".f08", ".cuf"};
    const std::string ending = lower_case(file.substr(std::min(file.rfind('.'), file.size())));
    return std::find(endings.begin(), endings.end(), ending) != endings.end();
}

} // namespace froom::unify
