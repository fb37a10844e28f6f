#include "tables/collection.hpp"
#include "tables/pending_rows.hpp"

namespace froom::tables {
namespace {

struct TransferRow {
    Ticks start = 0, end = 0;
    Ref<Location> location, target;
    std::uint64_t bytes_sent = 0, bytes_received = 0;
    Ref<RmaWin> window;
    std::uint32_t completed = 0;
    EventType operation{};
};

const char* transfer_name(EventType type) {
    return type == EventType::RmaPut ? "put" : (type == EventType::RmaGet ? "get" : "atomic");
}

class TransferLister final : public Producer {
public:
    explicit TransferLister(Collection& collection)
        : collection_(collection), communicators_(collection.communicators()),
          pending_(*collection.rows<TransferRow>()) {}

    void event(Event& event, const EventPlace& place) override {
        using enum EventType;
        switch (event.type) {
        case RmaPut:
            return add(event, place, event[Field::bytes], 0);
        case RmaGet:
            return add(event, place, 0, event[Field::bytes]);
        case RmaAtomic:
            return add(event, place, event[Field::bytes_sent], event[Field::bytes_received]);
        case RmaOpCompleteBlocking:
        case RmaOpCompleteNonBlocking:
        case RmaOpCompleteRemote:
            // The transfers of one epoch may share their id.
            while (pending_.complete({event[Field::win], event[Field::matching_id]}, [&](TransferRow& row) {
                row.end = event.time;
                row.completed = 1;
            })) {
            }
            return;
        default:
            return;
        }
    }

    void end(const EventPlace& place) override {
        collection_.context.findings.count(Severity::notice, collection_.label_of(place.on()),
                                           "one-sided transfers that their location does not complete", pending_.end());
    }

private:
    void add(const Event& event, const EventPlace& place, std::uint64_t sent, std::uint64_t received) {
        const Ref<Location> target =
            communicators_.peer(communicators_.comm_of(event), place.on(), event[Field::remote]);
        pending_.begin(
            {event[Field::win], event[Field::matching_id]},
            {event.time, event.time, place.on(), target, sent, received, event.ref<RmaWin>(), 0, event.type});
    }

    Collection& collection_;
    const analysis::Communicators& communicators_;
    PendingRows<TransferRow> pending_;
};

} // namespace

// clang-format off
Schema transfers_table() {
    using Row = TransferRow;
    return {"transfers", "one-sided transfer", "Each one-sided put, get and atomic operation, by location and start",
            typeid(Row), sizeof(Row), observe<TransferLister>, {
        FROOM_COLUMN(start, time, "When it was issued"),
        FROOM_COLUMN(end, time, "When it completed; otherwise its start"),
        FROOM_COLUMN(location, location, "Who issued it"),
        FROOM_COLUMN(target, location, "Whose memory it reaches, or -1"),
        FROOM_WORDS(operation, transfer_name, "put, get or atomic"),
        FROOM_NAMES(window, name_of_ref, "The name of the window"),
        FROOM_COLUMN(bytes_sent, bytes, "To the target"),
        FROOM_COLUMN(bytes_received, bytes, "From the target"),
        FROOM_COLUMN(completed, number, "1 if it completed, else 0")}};
}
// clang-format on

} // namespace froom::tables
