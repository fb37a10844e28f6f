#pragma once

#include "analysis/overview/hierarchy.hpp"

namespace froom::sinks::report {

using namespace analysis::overview;

/// On the root: what users call the pieces of a trace. A rank has one name in all panels.
class Names {
public:
    /// All must outlive this.
    Names(const Trace& trace, const JobLayout& job, const Sections& sections);

    [[nodiscard]] std::string section(std::size_t section) const;
    /// "MPI Rank 3", or the process of a location that has no rank.
    [[nodiscard]] std::string party(Ref<Location> location) const;
    /// "Rank 3", or "Rank 3 / Worker" if the process has other locations with calls.
    [[nodiscard]] std::string location(Ref<Location> location) const;
    [[nodiscard]] std::string row(const Row& row) const;
    /// "location 17 on n01", "64 locations in 8 processes"
    [[nodiscard]] std::string row_details(const Row& row) const;
    /// What a metric's values are about: the scope of its instance, or else the location that holds them.
    [[nodiscard]] std::string recorder(Ref<Location> location, Ref<Metric> metric) const;
    [[nodiscard]] std::string device(std::size_t device) const;
    [[nodiscard]] std::string system_node(Ref<SystemTreeNode> node) const;
    /// `leaf(id)` names the leaves.
    [[nodiscard]] std::string node(const Hierarchy::Node& node,
                                   const std::function<std::string(std::uint64_t)>& leaf) const;
    [[nodiscard]] Ref<SystemTreeNode> host_of(Ref<Location> location) const { return hosts_[location.id]; }

    /// "FIRST – LAST", or the one name if they are the same. Either may be a range itself.
    static std::string range(const std::string& first, const std::string& last);

private:
    [[nodiscard]] std::string_view group(Ref<LocationGroup> group, Ref<Location> member) const;
    [[nodiscard]] std::string process(Ref<Location> location) const;
    [[nodiscard]] std::string unit(Unit unit, Ref<Location> member) const;
    [[nodiscard]] std::uint64_t id(Ref<Location> location) const;

    const Trace& trace_;
    const JobLayout& job_;
    const Sections& sections_;
    std::vector<Ref<SystemTreeNode>> hosts_;
    std::vector<std::uint64_t> process_sizes_;
};

} // namespace froom::sinks::report
