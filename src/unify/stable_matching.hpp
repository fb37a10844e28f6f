#pragma once

// Stable matching of definitions that share a normalised name. No MPI, no files.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace froom::unify {

/// What decides whether, and how much, two definitions of one name belong together.
struct Traits {
    std::string_view canonical;
    /// Must agree, unless one is empty.
    std::string_view signature;
    /// Their base names must agree, unless one is empty.
    std::string_view file;
    std::uint32_t line = 0;
};

inline constexpr std::size_t unmatched = ~std::size_t{0};

/// For each proposer, its partner among the others, or `unmatched`. `allowed(proposer, other)` can forbid pairs.
///
/// Both sides prefer the equal canonical name, then the longer common path suffix, then the nearer line, then the
/// earlier position. As they rank a pair alike, there is one stable matching. This is Gale-Shapley with the proposals
/// in an order in which none is ever refused, so it needs no preference lists, and takes O(n log n).
std::vector<std::size_t> match_stably(const std::vector<Traits>& proposers, const std::vector<Traits>& others,
                                      const std::function<bool(std::size_t, std::size_t)>& allowed);

/// One of the distinct definitions that share a name.
struct Contender {
    Traits traits;
    /// The inputs that have exactly this definition, ascending.
    std::vector<std::uint32_t> inputs;
};

/// For each contender, the one that stands for it: itself or an earlier one. They are in order of first appearance.
/// Input by input, the new ones are matched with what is there. Two that occur in one input are never joined.
std::vector<std::size_t> find_representatives(const std::vector<Contender>& contenders);

} // namespace froom::unify
