#pragma once

#include "model/definitions.hpp"

#include <deque>
#include <unordered_map>

namespace froom::transform {

/// The names of what events refer to, for a rank that does not hold the definitions.
struct Names {
    Names() = default;
    explicit Names(const Definitions& definitions);

    /// Empty for UNDEFINED. A calling context is called after its region.
    [[nodiscard]] std::string_view of(Kind kind, std::uint64_t id) const;

    Strings strings;
    std::array<std::vector<Ref<String>>, event_kinds> by_kind;
    /// By metric, the names of its values.
    std::vector<std::vector<Ref<String>>> members;
    /// By location.
    std::vector<Ref<String>> groups;
    FROOM_FIELDS(strings, by_kind, members, groups)
};

/// The names, and the regions that a transform adds to them.
class Vocabulary {
public:
    explicit Vocabulary(Names known);
    Vocabulary(const Vocabulary&) = delete;
    Vocabulary& operator=(const Vocabulary&) = delete;

    [[nodiscard]] const Names& names() const { return names_; }
    [[nodiscard]] std::string_view name_of(Kind kind, std::uint64_t id) const;

    /// The first region of this name. An unknown name is added, or refused after `close`.
    Ref<Region> region(std::string_view name);
    /// Their ids follow those of the known regions.
    [[nodiscard]] const std::deque<std::string>& added() const { return added_; }
    void close() { closed_ = true; }

private:
    Names names_;
    std::deque<std::string> added_; // a deque, since views of its strings are handed out
    std::unordered_map<std::string_view, Ref<Region>> regions_;
    bool closed_ = false;
};

} // namespace froom::transform
