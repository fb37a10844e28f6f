#pragma once

#include "otf2/stored_events.hpp"

namespace froom::otf2 {

/// Puts locations into an archive without rewriting their events. The event file is linked, and a new .def takes its
/// ids and times to those of the merged trace.
class Linker {
public:
    explicit Linker(ArchiveLayout output) : output_(std::move(output)) {}

    /// Nothing, with the reason among the findings, if the stream must be rewritten. Throws Damage for a cut file.
    std::optional<Extent> link(const EventSource& events, const std::string& label, std::uint64_t location, Pass& pass);

    /// The definition chunks of the output must hold this much.
    [[nodiscard]] std::uint64_t largest_definitions() const { return largest_definitions_; }

private:
    /// Null if the stream can be linked.
    const char* obstacle(const StoredEvents* stored);
    void learn(const Translation& translation);
    [[nodiscard]] LocalDefinitions compose_tables(const LocalDefinitions& local) const;

    ArchiveLayout output_;
    std::uint64_t largest_definitions_ = 0;
    /// The ids that the current input's translation changes.
    const Translation* translation_ = nullptr;
    std::array<std::vector<IdPair>, event_kinds> changed_;
    std::uint64_t changed_count_ = 0;
};

} // namespace froom::otf2
