#include "tables/collection.hpp"
#include "tables/sample_reader.hpp"

#include <cmath>
#include <numeric>

namespace froom::tables {
namespace {

struct AttributeRow {
    std::uint64_t call = 0;
    Ticks start = 0;
    Ref<Location> location;
    Ref<Region> region;
    Ref<Attribute> name;
    /// A reference's type in the upper half, and its id in the lower.
    std::uint64_t text = 0;
    double number = 0;
};

std::string attribute_text(const Definitions& definitions, std::uint64_t packed) {
    return name_of_value(definitions, {static_cast<OTF2_Type>(packed >> 32U), packed & undefined32});
}

class AttributeLister final : public CallProducer {
public:
    explicit AttributeLister(Collection& collection)
        : collection_(collection), rows_(*collection.rows<AttributeRow>()) {}

    void begin(const Stream& stream) override { location_ = stream.location; }
    void opened(const OpenCall& call) override {
        open_.push_back(calls_++);
        latest_ = {open_.back(), call.start, location_, call.region, {}};
    }
    void closed(const OpenCall& call, Ticks /*end*/) override {
        latest_ = {open_.back(), call.start, location_, call.region, {}};
        open_.pop_back();
    }
    void run(std::span<const RegionEvent> /*run*/, const EventPlace& /*place*/) override { latest_.reset(); }

    void event(Event& event, const EventPlace& place) override {
        if (latest_ && !CallStack::changes_task(event.type)) {
            for (const auto& [attribute, value] : event.attributes) {
                latest_->name = attribute;
                latest_->text = value.target() ? std::uint64_t{value.type} << 32U | (value.bits & undefined32) : 0;
                latest_->number = value.number().value_or(NAN);
                rounded_ += is_exact(value, latest_->number) ? 0U : 1U;
                rows_.add(place.location, *latest_);
            }
        }
        latest_.reset();
    }

    void end(const EventPlace& place) override {
        latest_.reset();
        counts_[location_] = std::exchange(calls_, 0);
        collection_.context.findings.count(Severity::notice, collection_.label_of(place.on()),
                                           "attribute values of more than 53 bits, rounded",
                                           std::exchange(rounded_, 0));
    }

    /// The calls were counted on each location by itself.
    void finish() override {
        std::vector<std::uint64_t> first(collection_.catalog.locations.size() + 1);
        for (const auto& counts : collection_.context.world.gather(std::move(counts_))) {
            for (const auto& [location, count] : counts) {
                first[location.id + 1] = count;
            }
        }
        std::partial_sum(first.begin(), first.end(), first.begin());
        const auto own = collection_.survey.by_stream([&](Ref<Location> location) { return first[location.id]; });
        rows_.change_each<AttributeRow>([&](AttributeRow& row) { row.call += own.at(row.location); });
    }

private:
    Collection& collection_;
    Rows& rows_;
    Ref<Location> location_;
    std::vector<std::uint64_t> open_;
    std::optional<AttributeRow> latest_; // of the call that the current event opened or closed
    std::uint64_t calls_ = 0;
    std::uint64_t rounded_ = 0;
    std::map<Ref<Location>, std::uint64_t> counts_;
};

} // namespace

// clang-format off
Schema attributes_table() {
    using Row = AttributeRow;
    return {"attributes", "attribute", "Each attribute of a call's Enter or Leave, by location and time",
            typeid(Row), sizeof(Row), observe<AttributeLister>, {
        FROOM_COLUMN(call, number, "The call's row in the table calls, from 0"),
        FROOM_COLUMN(start, time, "When the call began"),
        FROOM_COLUMN(location, location, "Where it ran"),
        FROOM_COLUMN(region, region, "Its region, or -1"),
        FROOM_NAMES(name, name_of_ref, "The attribute's name"),
        FROOM_NAMES(text, attribute_text, "Its text, or the name of what it refers to; empty for a number"),
        FROOM_COLUMN(number, real, "Its number; NaN for a text")}};
}
// clang-format on

} // namespace froom::tables
