#pragma once

#include "analysis/overview/layout.hpp"
#include "analysis/overview/routines.hpp"

#include <unordered_map>

namespace froom::sinks::report {

using namespace analysis::overview;

/// On the root: what users call locations and rows.
class Names {
public:
    explicit Names(const Trace& trace);

    /// "Rank 3", or "Rank 3 / Worker" if the process has other locations with calls.
    [[nodiscard]] std::string location(Ref<Location> location) const;
    [[nodiscard]] std::string row(const Row& row) const;
    /// "location 17 on n01", "64 locations in 8 processes"
    [[nodiscard]] std::string row_details(const Row& row) const;
    [[nodiscard]] Ref<SystemTreeNode> host_of(Ref<Location> location) const { return hosts_[location.id]; }

private:
    [[nodiscard]] std::string_view process(Ref<Location> location) const;
    [[nodiscard]] std::string_view host(Ref<Location> location) const;
    [[nodiscard]] std::string unit(Unit unit, Ref<Location> member) const;
    [[nodiscard]] std::uint64_t id(Ref<Location> location) const;

    const Trace& trace_;
    std::vector<Ref<SystemTreeNode>> hosts_;
    std::vector<std::uint64_t> process_sizes_;
};

/// The routines that the page names, numbered as they are first asked for.
class Legend {
public:
    /// `no_call` has the number 0.
    static constexpr std::uint32_t others = 1;

    std::uint32_t number(Routine routine);
    /// `others` if it has not been asked for.
    [[nodiscard]] std::uint32_t find(Routine routine) const;
    [[nodiscard]] std::size_t size() const { return listed_.size(); }
    [[nodiscard]] std::string json(const Routines& routines, const Strings& strings) const;

private:
    std::vector<Routine> listed_{no_call, no_call};
    std::unordered_map<Routine, std::uint32_t> numbers_{{no_call, 0}};
};

} // namespace froom::sinks::report
