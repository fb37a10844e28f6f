#include "analysis/anomalies/anomalies.hpp"
#include "tables/collection.hpp"

namespace froom::tables {
namespace {

class AnomalyLister final : public Producer {
public:
    explicit AnomalyLister(Collection& collection)
        : rows_(*collection.rows<analysis::Anomaly>()),
          finder_(collection.survey, collection.catalog.layout, collection.catalog.kinds) {
        collection.feed(finder_);
    }

    void finish() override {
        finder_.finish([&](const analysis::Anomaly& anomaly) { rows_.add(anomaly.location.id, anomaly); });
    }

private:
    Rows& rows_;
    analysis::AnomalyFinder finder_;
};

} // namespace

// clang-format off
Schema anomalies_table() {
    using Row = analysis::Anomaly;
    return {"anomalies", "anomalous task", "Tasks and kernels that took unusually long for their kind",
            typeid(Row), sizeof(Row), observe<AnomalyLister>, {
        FROOM_COLUMN(location, location, "Where it ran"),
        FROOM_COLUMN(region, region, "Its kind"),
        FROOM_COLUMN(start, time, "When it began"),
        FROOM_COLUMN(end, time, "When it ended"),
        FROOM_COLUMN(expected, duration, "The median of its kind, or the fit's value for its size"),
        FROOM_COLUMN(duration, duration, "Its time, less that in which it was suspended or ran other tasks")}};
}
// clang-format on

} // namespace froom::tables
