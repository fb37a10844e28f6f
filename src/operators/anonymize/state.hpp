#pragma once

#include "operators/anonymize/alias_map.hpp"

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace froom::operators {

/// What the anonymize steps of one job share with each other and with the engine. It matters on the root.
struct AnonymizeState {
    /// Tells the map files that a step extends at once, so that other jobs can use them while this one writes.
    std::function<bool(const std::string& path)> saves_map = [](const std::string&) { return false; };
    /// The others, by path: those of a dry run, and those that go into a pipe.
    std::map<std::string, anonymizing::AliasMap> unsaved_maps;

    /// Set while the steps of single inputs run. Their traces will be merged, so their aliases must agree.
    bool on_input = false;
    anonymizing::AliasMap of_inputs;

    /// If it is set, the steps add the texts that they leave readable.
    std::optional<std::set<std::string>> kept_texts;
};

} // namespace froom::operators
