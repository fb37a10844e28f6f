#pragma once

#include <cstdint>
#include <vector>

namespace froom::parallel {

/// Cuts a list into consecutive blocks of about equal weight, and returns the rank of each item.
std::vector<int> deal_in_order(const std::vector<std::uint64_t>& weights, int ranks);

/// Returns a rank for each item, so that the loads, which begin at `loads`, end up about equal.
///
/// Heavy items go first, each to the rank with the least load. The light ones then fill the ranks in consecutive
/// blocks, so that a rank meets few inputs and needs few id maps.
std::vector<int> balance(const std::vector<std::uint64_t>& weights, std::vector<std::uint64_t> loads);

} // namespace froom::parallel
