#include "tables/collection.hpp"

namespace froom::tables {
namespace {

void list_definitions(Collection& collection) {
    collection.fill(collection.catalog.locations);
    collection.fill(collection.catalog.regions);
    collection.fill(collection.catalog.communicators);
    collection.fill(collection.catalog.metrics);
}

} // namespace

// clang-format off
Schema locations_table() {
    using Row = LocationRow;
    return {"locations", "location", "Threads, accelerator streams and metric recorders",
            typeid(Row), sizeof(Row), list_definitions, {
        FROOM_COLUMN(id, location_id, "The location's id in the archive"),
        FROOM_COLUMN(name, text, "The location's name"),
        FROOM_COLUMN(type, text, "cpu_thread, accelerator_stream, metric or unknown"),
        FROOM_COLUMN(process, text, "The name of its location group"),
        FROOM_COLUMN(mpi_rank, number, "The world rank of its process within its input, or -1"),
        FROOM_COLUMN(host, text, "The name of its host"),
        FROOM_COLUMN(input, number, "The position of its input in the merge, from 0"),
        FROOM_COLUMN(label, text, "The label of its input"),
        FROOM_COLUMN(run, number, "Its run, from 0: what was launched together"),
        FROOM_COLUMN(run_name, text, "The name of its run"),
        FROOM_COLUMN(rank, number, "The rank of its process within its run, or -1"),
        FROOM_COLUMN(device, number, "For a stream, the id of its device; otherwise -1")}};
}

Schema regions_table() {
    using Row = RegionRow;
    return {"regions", "region", "Functions and other stretches of code",
            typeid(Row), sizeof(Row), list_definitions, {
        FROOM_COLUMN(id, number, "The row number"),
        FROOM_COLUMN(name, text, "The name that is shown"),
        FROOM_COLUMN(canonical_name, text, "The name for tools, often mangled"),
        FROOM_COLUMN(paradigm, text, "OTF2's paradigm, such as mpi or user"),
        FROOM_COLUMN(role, text, "OTF2's role, such as function or barrier"),
        FROOM_COLUMN(file, text, "The source file"),
        FROOM_COLUMN(begin_line, number, "The first line"),
        FROOM_COLUMN(end_line, number, "The last line"),
        FROOM_COLUMN(activity, text, "work, communication, synchronisation, io, idle or annotation")}};
}

Schema communicators_table() {
    using Row = CommunicatorRow;
    return {"communicators", "communicator", "Communicators and thread teams",
            typeid(Row), sizeof(Row), list_definitions, {
        FROOM_COLUMN(id, number, "The row number"),
        FROOM_COLUMN(name, text, "The communicator's name")}};
}

Schema metrics_table() {
    using Row = MetricRow;
    return {"metrics", "metric", "Each member of each metric class and instance",
            typeid(Row), sizeof(Row), list_definitions, {
        FROOM_COLUMN(id, number, "The row number"),
        FROOM_COLUMN(name, text, "The member's name"),
        FROOM_COLUMN(description, text, "The member's description"),
        FROOM_COLUMN(unit, text, "The unit of its samples"),
        FROOM_COLUMN(mode, text, "OTF2's mode, such as accumulated_start or absolute_point"),
        FROOM_COLUMN(scope, text, "The name of what an instance measures; empty for a class")}};
}
// clang-format on

} // namespace froom::tables
