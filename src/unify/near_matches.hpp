#pragma once

#include "model/renumbering.hpp"
#include "parallel/world.hpp"

namespace froom::unify {

/// A region or host of one input, in words.
struct Described {
    std::uint32_t input = 0;
    std::string name;
    std::string file;
    std::uint32_t line = 0;
    FROOM_FIELDS(input, name, file, line)
};

/// Two definitions that differ, and were joined all the same.
struct NearMatch {
    Kind kind{};
    Described joined;
    Described kept;
    std::string reason;
    FROOM_FIELDS(kind, joined, kept, reason)
};

/// For each input of this rank, by InputIndex, where its definitions are in the rank's set.
using InputIds = std::map<std::uint32_t, Renumbering>;

/// Collective: finds the regions and hosts that stand for one another across inputs, and gives each the content of
/// its representative, so that exact unification then joins them. Each name is a problem for the rank that owns it.
///
/// `definitions` is this rank's set; ranks hold consecutive blocks of inputs. Returns whether the set has changed.
/// The root gets the matches, in order of first appearance.
bool match_nearly(parallel::World& world, Definitions& definitions, const InputIds& inputs,
                  std::vector<NearMatch>& matches);

/// The text of matches.csv.
std::string matches_csv(const std::vector<NearMatch>& matches, const std::vector<std::string>& labels);

} // namespace froom::unify
