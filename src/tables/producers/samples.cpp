#include "tables/collection.hpp"
#include "tables/sample_reader.hpp"

namespace froom::tables {
namespace {

struct SampleRow {
    Ticks time = 0;
    Ref<Location> location;
    std::uint64_t metric = 0;
    double value = 0;
};

class SampleLister final : public Producer {
public:
    explicit SampleLister(Collection& collection)
        : collection_(collection), rows_(*collection.rows<SampleRow>()),
          reader_(collection.context.world, collection.trace.definitions) {}

    void event(Event& event, const EventPlace& place) override {
        if (event.type == EventType::Metric) {
            reader_.read(event, [&](std::uint64_t metric, double value) {
                rows_.add(place.location, SampleRow{event.time, place.on(), metric, value});
            });
        }
    }
    void end(const EventPlace& place) override {
        reader_.report(collection_.context.findings, collection_.label_of(place.on()));
    }

private:
    Collection& collection_;
    Rows& rows_;
    SampleReader reader_;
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
