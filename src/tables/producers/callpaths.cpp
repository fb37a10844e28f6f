#include "analysis/profile.hpp"
#include "tables/callpath_rows.hpp"
#include "tables/collection.hpp"

namespace froom::tables {
namespace {

struct CallpathRow {
    std::uint32_t id = 0, parent = undefined32;
    Ref<Region> region;
};

class CallpathLister final : public CallProducer {
public:
    explicit CallpathLister(Collection& collection)
        : collection_(collection), rows_(collection.rows<CallpathProfileRow>()) {}

    void opened(const OpenCall& call) override {
        open_.push_back(paths_.child(open_.back(), call.region));
        profile_.opened(open_.back(), call);
    }
    void ran(const OpenCall& /*call*/, Ticks from, Ticks to) override { profile_.ran(open_.back(), from, to); }
    void closed(const OpenCall& call, Ticks end) override {
        profile_.closed(open_.back(), call, end);
        open_.pop_back();
    }
    void end(const EventPlace& place) override {
        for (const auto& [path, visits, inclusive, exclusive] : profile_.take()) {
            if (rows_ != nullptr) {
                rows_->add(place.location, CallpathProfileRow{place.on(), path, visits, inclusive, exclusive});
            }
        }
    }

    void finish() override {
        const std::vector<std::uint32_t> ids = paths_.unite(collection_.context.world, collection_.catalog.callpaths);
        if (rows_ != nullptr) {
            rows_->change_each<CallpathProfileRow>([&](CallpathProfileRow& row) { row.callpath = ids[row.callpath]; });
        }
        std::vector<CallpathRow> tree;
        for (const auto& [parent, region] : collection_.catalog.callpaths) {
            tree.push_back({static_cast<std::uint32_t>(tree.size()), tree.empty() ? undefined32 : parent, region});
        }
        collection_.fill(tree);
    }

private:
    Collection& collection_;
    Rows* rows_;
    analysis::CallPaths paths_;
    std::vector<std::uint32_t> open_{0};
    analysis::Profile profile_;
};

} // namespace

// clang-format off
Schema callpaths_table() {
    using Row = CallpathRow;
    return {"callpaths", "call path", "The tree of the call paths of all locations, depth first",
            typeid(Row), sizeof(Row), observe<CallpathLister>, {
        FROOM_COLUMN(id, number, "The row number; 0 is the root, which is outside all regions"),
        FROOM_COLUMN(parent, callpath, "The path of the caller, or -1 for the root"),
        FROOM_COLUMN(region, region, "The innermost region, or -1")}};
}

Schema callpath_profile_table() {
    using Row = CallpathProfileRow;
    return {"callpath_profile", "call path total", "Totals for each call path that a location visited",
            typeid(Row), sizeof(Row), observe<CallpathLister>, {
        FROOM_COLUMN(location, location, "The location"),
        FROOM_COLUMN(callpath, callpath, "The call path"),
        FROOM_COLUMN(visits, number, "How often it was entered"),
        FROOM_COLUMN(inclusive, duration, "Time in it and in what it called"),
        FROOM_COLUMN(exclusive, duration, "Time in its innermost region itself")}};
}
// clang-format on

} // namespace froom::tables
