#include "analysis/profile.hpp"
#include "tables/collection.hpp"

namespace froom::tables {
namespace {

struct ProfileRow {
    Ref<Location> location;
    Ref<Region> region;
    std::uint64_t visits = 0;
    Ticks inclusive = 0, exclusive = 0;
};

class ProfileLister final : public CallProducer {
public:
    explicit ProfileLister(Collection& collection) : rows_(*collection.rows<ProfileRow>()) {}

    void opened(const OpenCall& call) override { profile_.opened(call.region.id, call); }
    void ran(const OpenCall& call, Ticks from, Ticks to) override { profile_.ran(call.region.id, from, to); }
    void closed(const OpenCall& call, Ticks end) override { profile_.closed(call.region.id, call, end); }
    void nested(Ticks since, std::span<const CallStep> steps) override {
        for (const CallStep& step : steps) {
            profile_.ran(step.innermost.id, since, std::max(since, step.time));
            profile_.step(step.region.id, step.leaves, step.time - step.innermost_start);
            since = step.time;
        }
    }
    void end(const EventPlace& place) override {
        for (const auto& [region, visits, inclusive, exclusive] : profile_.take_sorted()) {
            rows_.add(place.location, ProfileRow{place.on(), Ref<Region>(region), visits, inclusive, exclusive});
        }
    }

private:
    Rows& rows_;
    analysis::Profile profile_;
};

} // namespace

// clang-format off
Schema profile_table() {
    using Row = ProfileRow;
    return {"profile", "profile row", "Totals for each region that a location visited",
            typeid(Row), sizeof(Row), observe<ProfileLister>, {
        FROOM_COLUMN(location, location, "The location"),
        FROOM_COLUMN(region, region, "The region, or -1"),
        FROOM_COLUMN(visits, number, "How often it was entered"),
        FROOM_COLUMN(inclusive, duration, "Time in it and in what it called; recursion counts once"),
        FROOM_COLUMN(exclusive, duration, "Time in the region itself")}};
}
// clang-format on

} // namespace froom::tables
