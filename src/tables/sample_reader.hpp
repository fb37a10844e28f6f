#pragma once

#include "analysis/context.hpp"

namespace froom::tables {

/// Whether `number` is the value itself, which an integer of more than 53 bits is not.
bool is_exact(const Value& value, double number);

/// Turns Metric events into values in their unit.
class SampleReader {
public:
    /// Collective.
    SampleReader(parallel::World& world, const Definitions& definitions);

    /// Calls `visit(row of metrics, value)` for each value that is a number of a defined member.
    template <class Visit>
    void read(const Event& event, Visit visit) {
        const auto& members = members_[std::min<std::size_t>(event.ref<Metric>().id, members_.size() - 1)];
        for (std::size_t at = 0; at < event.values.size(); ++at) {
            if (const auto number = event.values[at].number(); number && at < members.size()) {
                visit(members[at].row, *number * members[at].factor / members[at].divisor);
                rounded_ += is_exact(event.values[at], *number) ? 0U : 1U;
            } else {
                ++unusable_;
            }
        }
    }
    /// Starts to count anew.
    void report(Findings& findings, const std::string& label);

private:
    /// Dividing keeps 1234 milliwatts at exactly 1.234.
    struct Member {
        std::uint64_t row = 0;
        double factor = 1;
        double divisor = 1;
    };

    std::vector<std::vector<Member>> members_; // by metric, and last for UNDEFINED
    std::uint64_t unusable_ = 0;
    std::uint64_t rounded_ = 0;
};

} // namespace froom::tables
