#pragma once

#include "analysis/overview/timeline.hpp"

#include <unordered_map>

namespace froom::sinks::report {

/// The routines that the page names, and their colours. Each activity has its own family of colours.
///
/// Entry 0 is for an absent location. The next stand for the other regions of each activity, and the rest for one
/// routine each.
class Legend {
public:
    using Routine = analysis::overview::Routine;
    struct Entry {
        std::string name;
        Activity activity = Activity::work;
        std::string_view colour;
        /// No other entry has its colour.
        bool is_listed = false;
    };

    /// Gives colours to the most telling routines, and enters up to `most` that the timeline shows. All must outlive
    /// this.
    Legend(const analysis::overview::Picture& picture, const analysis::overview::Routines& routines,
           const Strings& strings, std::size_t most);

    /// Enters the routine if it is new.
    std::uint32_t number(Routine routine);
    /// The routine's entry or, if it has none, that of the others of its activity.
    [[nodiscard]] std::uint32_t find(Routine routine) const;
    /// The entry whose colour the routine has.
    [[nodiscard]] std::uint32_t by_colour(Routine routine) const;
    [[nodiscard]] std::uint32_t others_like(Routine routine) const;
    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] std::string json() const;

private:
    const analysis::overview::Routines& routines_;
    const Strings& strings_;
    std::vector<Entry> entries_;
    std::unordered_map<Routine, std::uint32_t> numbers_;
};

} // namespace froom::sinks::report
