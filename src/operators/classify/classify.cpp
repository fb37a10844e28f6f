#include "model/activity.hpp"
#include "model/error.hpp"
#include "model/patterns.hpp"
#include "operators/operators.hpp"

namespace froom::operators {

void validate(const Classify& step) {
    if (!activity_named(step.activity)) {
        fail<UsageError>("--activity knows no kind '{}'.\n"
                         "  The kinds are work, communication, synchronisation, io, idle and annotation.",
                         step.activity);
    }
}

void apply_step(const Classify& step, Chain& chain) {
    if (!chain.context.world.is_root()) {
        return;
    }
    Definitions& definitions = chain.trace_ahead().definitions;
    RegionKinds kinds(definitions);
    Globs names({step.regions});
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        if (names.match(definitions.strings[definitions.regions.rows[id].name])) {
            kinds.set(Ref<Region>(id), activity_named(step.activity).value());
        }
    }
    names.warn_of_unmatched(chain.context.findings, "--activity", "region");
    kinds.store_in(definitions);
}

} // namespace froom::operators
