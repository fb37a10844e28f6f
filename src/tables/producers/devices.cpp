#include "analysis/device_load.hpp"
#include "tables/collection.hpp"

namespace froom::tables {
namespace {

struct DeviceRow {
    std::uint32_t id = 0, run = 0, rank = 0;
    Ref<String> name;
    Ticks span = 0, busy = 0;
};

class DeviceLister final : public Producer {
public:
    explicit DeviceLister(Collection& collection)
        : collection_(collection), load_(collection.survey, collection.catalog.layout, collection.catalog.kinds) {
        collection.feed(load_);
    }

    void finish() override {
        std::vector<DeviceRow> rows;
        for (const auto& [span, busy] : load_.finish()) {
            const Device& device = collection_.catalog.layout.devices[rows.size()];
            rows.push_back({static_cast<std::uint32_t>(rows.size()), device.run, device.rank,
                            collection_.text(device.name), span.length(), busy});
        }
        collection_.fill(rows);
    }

private:
    Collection& collection_;
    analysis::DeviceLoad load_;
};

} // namespace

// clang-format off
Schema devices_table() {
    using Row = DeviceRow;
    return {"devices", "device", "GPUs, and how long any of their streams ran a kernel, copy or fill",
            typeid(Row), sizeof(Row), observe<DeviceLister>, {
        FROOM_COLUMN(id, number, "The row number"),
        FROOM_COLUMN(name, text, "The device's name within its rank"),
        FROOM_COLUMN(run, number, "Its run"),
        FROOM_COLUMN(rank, number, "The rank that uses it first, or -1"),
        FROOM_COLUMN(span, duration, "From the start of its first kernel, copy or fill to the end of its last"),
        FROOM_COLUMN(busy, duration, "How much of the span it was busy; overlaps count once")}};
}
// clang-format on

} // namespace froom::tables
