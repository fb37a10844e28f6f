#include "analysis/clocks/repair.hpp"
#include "operators/operators.hpp"

namespace froom::operators {

void repair_clocks(Context context, const RepairClocks& /*step*/, Trace& trace) {
    const analysis::ClockRepair repair = analysis::repair_clocks(context.world, trace);
    if (!context.world.is_root()) {
        return;
    }
    if (repair.changed() || repair.violations == 0) {
        context.findings.note(Severity::notice, "",
                              repair.changed()
                                  ? repair.describe()
                                  : "no message or collective ends before it begins, so no clock was moved");
    }
    context.findings.count(Severity::warning, "",
                           "messages and collectives that no clock repair can put in order, since their ends are on "
                           "one clock or depend on each other",
                           repair.remaining);
}

} // namespace froom::operators
