#include "tables/schema.hpp"

namespace froom::tables {

/// TABLE(name, whether it is written only on request). A file in producers/ defines NAME_table().
// clang-format off
#define FROOM_TABLES(TABLE) \
    TABLE(locations, false) \
    TABLE(regions, false) \
    TABLE(communicators, false) \
    TABLE(metrics, false) \
    TABLE(calls, false) \
    TABLE(messages, false) \
    TABLE(samples, false) \
    TABLE(profile, false) \
    TABLE(matrix, false) \
    TABLE(devices, false) \
    TABLE(attributes, true) \
    TABLE(collectives, true) \
    TABLE(io, true) \
    TABLE(transfers, true) \
    TABLE(anomalies, true) \
    TABLE(callpaths, true) \
    TABLE(callpath_profile, true) \
    TABLE(iterations, true) \
    TABLE(waits, true) \
    TABLE(blame, true) \
    TABLE(critical_path, true) \
    TABLE(efficiency, true)
// clang-format on

#define FROOM_DECLARE_TABLE(NAME, ON_REQUEST) Schema NAME##_table();
FROOM_TABLES(FROOM_DECLARE_TABLE)

const std::vector<Schema>& schemas() {
    static const std::vector<Schema> all = [] {
        std::vector<Schema> list;
#define FROOM_LIST_TABLE(NAME, ON_REQUEST) list.emplace_back(NAME##_table()).on_request = ON_REQUEST;
        FROOM_TABLES(FROOM_LIST_TABLE)
        return list;
    }();
    return all;
}

} // namespace froom::tables
