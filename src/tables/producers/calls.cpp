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

    /// Every step writes a row and the end of the innermost call. Only an Enter keeps the row, and a call's Leave is
    /// the last to write its end.
    void nested(Ticks /*since*/, std::span<const CallStep> steps) override {
        fresh_.resize(std::max(fresh_.size(), steps.size() + 1));
        open_.resize(fresh_.size() + 1);
        open_[0] = steps.size();
        std::size_t count = 0;
        std::size_t depth = 0;
        for (const CallStep& step : steps) {
            if (depth < step.leaves) {
                closed({.start = step.innermost_start, .region = step.innermost}, step.time);
                continue;
            }
            fresh_[count] = {step.time, 0, static_cast<std::uint32_t>(handles_.size() + depth), step.region, location_};
            fresh_[open_[depth]].end = step.time;
            open_[depth + 1] = count;
            count += 1 - step.leaves;
            depth += 1 - 2 * std::size_t{step.leaves};
        }
        const std::uint64_t first = count == 0 ? 0 : rows_.add_all<CallRow>(location_.id, {fresh_.data(), count});
        for (std::size_t at = 1; at <= depth; ++at) {
            handles_.push_back(first + open_[at] * sizeof(CallRow));
        }
    }

private:
    Rows& rows_;
    Ref<Location> location_;
    std::vector<std::uint64_t> handles_;
    std::vector<CallRow> fresh_;
    std::vector<std::size_t> open_; // in `fresh_`, by depth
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
