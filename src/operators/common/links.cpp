#include "operators/common/links.hpp"

namespace froom::operators {

Reopening reopening_of(Bond bond) {
    switch (bond) {
    case Bond::fork:
    case Bond::team:
    case Bond::thread_lock:
        return Reopening::nests;
    case Bond::rma_operation:
    case Bond::rma_lock:
        return Reopening::joins;
    default:
        return Reopening::replaces;
    }
}

LinkKey::LinkKey(const Event& event) : bond(link_rule(event.type).bond) {
    switch (bond) {
    case Bond::request:
        id = event[Field::request_id];
        break;
    case Bond::rma_operation:
        owner = event[Field::win];
        id = event[Field::matching_id];
        break;
    case Bond::rma_lock:
        owner = event[Field::win] << 32U | event[Field::remote];
        id = event[Field::rma_lock_id];
        break;
    case Bond::io_operation:
        owner = event[Field::handle];
        id = event[Field::matching_id];
        break;
    case Bond::io_handle:
    case Bond::io_lock:
        id = event[event.has(Field::new_handle) ? Field::new_handle : Field::handle];
        break;
    case Bond::thread_lock:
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
