#include "tables/sample_reader.hpp"

#include "tables/catalog.hpp"

#include <cmath>

namespace froom::tables {

bool is_exact(const Value& value, double number) {
    if (value.type == OTF2_TYPE_INT64) {
        return static_cast<Wide>(number) == static_cast<std::int64_t>(value.bits);
    }
    return value.type != OTF2_TYPE_UINT64 || static_cast<Wide>(number) == value.bits;
}

SampleReader::SampleReader(parallel::World& world, const Definitions& definitions) {
    std::uint64_t row = 0;
    for (const Metric& metric : definitions.metrics) {
        std::vector<Member>& members = members_.emplace_back();
        for (const MetricMember& member : members_of(definitions, metric)) {
            const double power =
                std::pow(member.base == OTF2_BASE_BINARY ? 2 : 10, std::abs(static_cast<double>(member.exponent)));
            members.push_back(member.exponent < 0 ? Member{row++, 1, power} : Member{row++, power, 1});
        }
    }
    members_ = world.broadcast(std::move(members_));
    members_.emplace_back();
}

void SampleReader::report(Findings& findings, const std::string& label) {
    findings.count(Severity::warning, label, "metric values of no defined member or no number, left out",
                   std::exchange(unusable_, 0));
    findings.count(Severity::notice, label, "metric values of more than 53 bits, rounded", std::exchange(rounded_, 0));
}

} // namespace froom::tables
