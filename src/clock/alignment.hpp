#pragma once

// Places the inputs on one time axis. No MPI, no files, and no floating point.

#include "model/findings.hpp"
#include "model/stream.hpp"

#include <vector>

namespace froom::clock {

enum class Mode : std::uint8_t { automatic, wall, raw, start, mtime, region, messages };

struct Alignment {
    Mode mode = Mode::automatic;
    std::string region;

    /// Reads the value of --align. Throws UsageError.
    static Alignment parse(std::string_view text);
    [[nodiscard]] std::string name() const;
};

struct InputTime {
    std::string label;
    /// With the user's origin as its `realtime`.
    Clock clock;
    bool has_origin = false;
    /// Its ticks count from its own start, and not from the boot of a host.
    bool counts_from_start = false;
    /// Without events and markers, it has no say in the alignment.
    bool is_empty = false;
    /// Of its first location; may be empty.
    std::string host;
    /// When its anchor was written.
    Nanoseconds written = 0;
    Nanoseconds shift = 0;
    std::optional<Ticks> first_marker;

    // What `needs` asks for. An input without events has neither.
    std::optional<Ticks> first;
    std::optional<Ticks> last;
    /// For Mode::region: when it first leaves the region.
    std::optional<Ticks> landmark;
    /// For Mode::messages: a further move, in the output's ticks.
    std::int64_t nudge = 0;
};

/// Settles `automatic`, and says what that assumes. Throws if an input lacks what the mode needs.
Alignment choose(Alignment asked, const std::vector<InputTime>& all, Findings& findings);

enum class Needs : std::uint8_t { nothing, first, first_and_last };
/// For `automatic`, what `choose` needs.
Needs needs(Mode mode, const std::vector<InputTime>& all);

struct TimeAxis {
    /// The highest rate. `realtime`, if it is known, is that of `offset`.
    Clock clock;
    std::vector<TimeMap> maps;
};

TimeAxis place(const Alignment& alignment, const std::vector<InputTime>& all, Findings& findings);

/// Gives a notice for each input whose span on the common axis meets no other's.
void note_lonely_inputs(const std::vector<Extent>& extents, const std::vector<std::string>& labels, Findings& findings);

} // namespace froom::clock
