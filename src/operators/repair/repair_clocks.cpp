#include "analysis/clocks/repair.hpp"
#include "operators/operators.hpp"

namespace froom::operators {

void validate(const RepairClocks& /*step*/) {}

void apply_step(const RepairClocks& /*step*/, Chain& chain) {
    const Context context = chain.context;
    const analysis::ClockRepair repair = analysis::repair_clocks(context.world, chain.clean_trace());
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
