#pragma once

#include "model/time.hpp"

#include <map>
#include <vector>

namespace froom::operators::connecting {

/// By (sender, receiver): how far the receiving input must move against the sending one, at least.
using Leads = std::map<std::pair<std::size_t, std::size_t>, Wide>;

struct Offsets {
    /// By input. The first of each set of inputs that talk to each other stays where it is.
    std::vector<Wide> moves;
    /// Whether all messages flow forward.
    bool consistent = true;
};

/// Where two inputs talk both ways, the fastest messages take equal time. Where they talk one way, the fastest takes
/// none.
Offsets solve_offsets(const Leads& leads, std::size_t inputs);

} // namespace froom::operators::connecting
