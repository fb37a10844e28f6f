#pragma once

#include "model/anchor.hpp"

namespace froom::unify {

/// The anchor of a merge. Its creator is left to the writer; those of the inputs are in FROOM::CREATORS.
Anchor merge_anchors(const std::vector<Anchor>& inputs);

} // namespace froom::unify
