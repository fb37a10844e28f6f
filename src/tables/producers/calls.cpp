#include "tables/collection.hpp"

namespace froom::tables {
namespace {

struct CallRow {
    Ticks start = 0, end = 0;
    std::uint32_t depth = 0;
    Ref<Region> region;
    Ref<Location> location;
};

/// A row is made when its call opens, which puts the outer one first, and gets its end later.
class CallLister final : public CallProducer {
public:
    explicit CallLister(Collection& collection) : rows_(*collection.rows<CallRow>()) {}

    void begin(const Stream& stream) override { location_ = stream.location; }
    void opened(const OpenCall& /*call*/) override { handles_.push_back(rows_.add(location_.id, CallRow())); }
    void closed(const OpenCall& call, Ticks end) override {
        const auto depth = static_cast<std::uint32_t>(handles_.size() - 1);
        rows_.replace(handles_.back(), CallRow{call.start, end, depth, call.region, location_});
        handles_.pop_back();
    }

private:
    Rows& rows_;
    Ref<Location> location_;
    std::vector<std::uint64_t> handles_;
};

} // namespace

// clang-format off
Schema calls_table() {
    using Row = CallRow;
    return {"calls", "call", "Each stay in a region, by location and start, the outer first",
            typeid(Row), sizeof(Row), observe<CallLister>, {
        FROOM_COLUMN(start, time, "When the region was entered"),
        FROOM_COLUMN(end, time, "When it was left"),
        FROOM_COLUMN(depth, number, "How many calls lie around this one"),
        FROOM_COLUMN(region, region, "The region, or -1"),
        FROOM_COLUMN(location, location, "Where it ran")}};
}
// clang-format on

} // namespace froom::tables
