#include "operators/edits/links.hpp"

namespace froom::operators {

Reopening reopening_of(LinkKind kind) {
    switch (kind) {
    case LinkKind::fork:
    case LinkKind::team:
    case LinkKind::thread_lock:
        return Reopening::nests;
    case LinkKind::rma_operation:
    case LinkKind::rma_lock:
        return Reopening::joins;
    default:
        return Reopening::replaces;
    }
}

LinkKey::LinkKey(const Event& event) : kind(link_rule(event.type).kind) {
    switch (kind) {
    case LinkKind::rma_operation:
        owner = event[Field::win];
        id = event[Field::matching_id];
        break;
    case LinkKind::rma_lock:
        owner = event[Field::win] << 32U | event[Field::remote];
        id = event[Field::rma_lock_id];
        break;
    case LinkKind::io_operation:
        owner = event[Field::handle];
        id = event[Field::matching_id];
        break;
    case LinkKind::io_handle:
    case LinkKind::io_lock:
        id = event[event.has(Field::new_handle) ? Field::new_handle : Field::handle];
        break;
    case LinkKind::thread_lock:
        owner = event.has(Field::model) ? event[Field::model] : undefined32;
        id = event[Field::lock_id];
        break;
    default:
        break;
    }
}

Event closer_of(const Event& opener, Ticks time) {
    Event closer(link_rule(opener.type).closer, time);
    for (const FieldSpec& spec : closer.spec().fields()) {
        closer[spec.field] = opener.has(spec.field) ? opener[spec.field] : 0;
    }
    if (closer.type == EventType::ProgramEnd) {
        closer[Field::exit_status] = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::min()); // UNDEFINED
    }
    return closer;
}

} // namespace froom::operators
