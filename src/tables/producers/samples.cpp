#include "tables/collection.hpp"
#include "tables/timeline_rows.hpp"

#include <cmath>

namespace froom::tables {
namespace {

class SampleLister final : public Producer {
public:
    explicit SampleLister(Collection& collection) : rows_(*collection.rows<SampleRow>()) {
        std::uint64_t row = 0;
        for (const Metric& metric : collection.trace.definitions.metrics) {
            std::vector<Member>& members = members_.emplace_back();
            for (const MetricMember& member : members_of(collection.trace.definitions, metric)) {
                const double power =
                    std::pow(member.base == OTF2_BASE_BINARY ? 2 : 10, std::abs(static_cast<double>(member.exponent)));
                members.push_back(member.exponent < 0 ? Member{row++, 1, power} : Member{row++, power, 1});
            }
        }
        members_ = collection.context.world.broadcast(std::move(members_));
        members_.emplace_back();
    }

    void begin(const Stream& stream) override { location_ = stream.location; }

    void other(const Event& event, std::uint64_t /*position*/) override {
        if (event.type != EventType::Metric) {
            return;
        }
        const auto& members = members_[std::min<std::size_t>(event.ref<Metric>().id, members_.size() - 1)];
        for (std::size_t at = 0; at < event.values.size(); ++at) {
            if (const auto number = event.values[at].number(); number && at < members.size()) {
                const auto [row, factor, divisor] = members[at];
                rows_.add(location_.id, SampleRow{event.time, location_, row, *number * factor / divisor});
                rounded_ += is_exact(event.values[at], *number) ? 0U : 1U;
            } else {
                ++unusable_;
            }
        }
    }

    void end(Findings& findings, const std::string& label) override {
        findings.count(Severity::warning, label, "metric values of no defined member or no number, left out",
                       std::exchange(unusable_, 0));
        findings.count(Severity::notice, label, "metric values of more than 53 bits, rounded",
                       std::exchange(rounded_, 0));
    }

private:
    /// A row of `metrics`, and how a value comes to be in its unit. Dividing keeps 1234 milliwatts at exactly 1.234.
    struct Member {
        std::uint64_t row = 0;
        double factor = 1;
        double divisor = 1;
    };

    static bool is_exact(const Value& value, double number) {
        if (value.type == OTF2_TYPE_INT64) {
            return static_cast<Wide>(number) == static_cast<std::int64_t>(value.bits);
        }
        return value.type != OTF2_TYPE_UINT64 || static_cast<Wide>(number) == value.bits;
    }

    Rows& rows_;
    std::vector<std::vector<Member>> members_; // by metric, and last for UNDEFINED
    Ref<Location> location_;
    std::uint64_t unusable_ = 0;
    std::uint64_t rounded_ = 0;
};

} // namespace

// clang-format off
Schema samples_table() {
    using Row = SampleRow;
    return {"samples", "metric sample", "Each recorded value of a metric, by location and time",
            typeid(Row), sizeof(Row), observe<SampleLister>, {
        FROOM_COLUMN(time, time, "When it was recorded"),
        FROOM_COLUMN(location, location, "The location that recorded it"),
        FROOM_COLUMN(metric, metric, "What was measured"),
        FROOM_COLUMN(value, real, "In the metric's unit, with its base and exponent applied")}};
}
// clang-format on

} // namespace froom::tables
