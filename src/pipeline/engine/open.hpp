#pragma once

#include "model/translation.hpp"
#include "operators/apply.hpp"
#include "otf2/layout.hpp"
#include "pipeline/engine/locate.hpp"
#include "unify/near_matches.hpp"

namespace froom::pipeline {

/// What every rank knows of an open input.
struct InputFacts {
    Located located;
    /// Set if any rank can read the input's locations. Those of other inputs stay on the rank that made them.
    std::optional<otf2::ArchiveLayout> layout;
    std::string format;
    Anchor anchor;
    Clock clock;
    std::string first_host;
    std::optional<Ticks> first_marker;
    std::array<std::uint64_t, all_kinds> definitions{};
    std::uint64_t markers = 0;
    /// Set if its own steps may have changed its label: the one by which the job knows it.
    std::string given_label;
    FROOM_FIELDS(located, layout, format, anchor, clock, first_host, first_marker, definitions, markers, given_label)
};

/// The inputs of a job as one trace, in which each input still has its own ticks.
struct Opened {
    Trace trace;
    std::vector<InputFacts> inputs;
    /// By input, for those that this rank streams from.
    std::map<std::uint32_t, std::shared_ptr<Translation>> translations;
    /// On the root.
    std::vector<unify::NearMatch> matches;
};

/// Collective: opens and unifies the inputs, applies their own steps, and divides the locations among the ranks.
Opened open_inputs(Session& session, const Job& job, std::vector<Located> inputs,
                   operators::AnonymizeState& anonymizing);

/// Collective: opens one input with its own location ids, and with its FROOM:: properties for `adopt_provenance`.
Opened open_as_is(Session& session, const Job& job, const Located& input);

/// The bytes of this rank's streams.
std::uint64_t own_bytes(const Trace& trace);

} // namespace froom::pipeline
