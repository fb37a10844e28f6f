#include "analysis/loops/loops.hpp"
#include "tables/collection.hpp"

namespace froom::tables {
namespace {

struct IterationRow {
    Ref<Location> location;
    std::uint32_t run = 0, rank = 0;
    std::uint64_t iteration = 0;
    Ticks start = 0, end = 0;
};

void list_iterations(Collection& collection) {
    Rows& rows = *collection.rows<IterationRow>();
    const analysis::loops::Loops loops(collection.context, collection.survey);
    loops.for_each_iteration([&](const analysis::loops::Iteration& one) {
        rows.add(one.location.id,
                 IterationRow{one.location, one.actor.run, one.actor.rank, one.number, one.start, one.end});
    });
}

} // namespace

// clang-format off
Schema iterations_table() {
    using Row = IterationRow;
    return {"iterations", "iteration", "Each iteration of a run's main loop, on each rank",
            typeid(Row), sizeof(Row), list_iterations, {
        FROOM_COLUMN(location, location, "The location that runs the loop"),
        FROOM_COLUMN(run, number, "Its run"),
        FROOM_COLUMN(rank, number, "Its rank in the run"),
        FROOM_COLUMN(iteration, number, "Counted from 1"),
        FROOM_COLUMN(start, time, "When it starts"),
        FROOM_COLUMN(end, time, "When it ends, and the next one starts")}};
}
// clang-format on

} // namespace froom::tables
