#include "parallel/shuffle.hpp"
#include "tables/collection.hpp"
#include "tables/enum_names.hpp"
#include "tables/pairing.hpp"

namespace froom::tables {
namespace {

struct CollectiveRow {
    Ticks start = 0, end = 0;
    Ref<Location> location, root;
    std::uint64_t sequence = 0, bytes_sent = 0, bytes_received = 0;
    Ref<Comm> communicator;
    std::uint32_t operation = 0;
};

class CollectiveLister final : public SyncProducer {
public:
    explicit CollectiveLister(Collection& collection)
        : SyncProducer(collection.survey, collection.communicators()), collection_(collection),
          parts_(collection.context.world) {}

    bool operation(const analysis::Operation& part) override {
        if (part.role != analysis::Role::collective) {
            return false;
        }
        if (!part.completes() || part.cancelled) {
            left_out_.count(part.post.place.on(), Severity::warning, "collective operations that never end, left out");
            return false;
        }
        const Ref<Location> root = part.peer == undefined32 ? Ref<Location>() : Ref<Location>(part.peer);
        parts_.add(collection_.context.world.owner_of(part.member),
                   {part.member,
                    part.post.place.position,
                    {part.post.time, part.done.time, part.post.place.on(), root, 0, part.bytes, part.received,
                     part.comm, part.op}});
        return false;
    }

    void finish() override {
        SyncProducer::finish();
        parts_.deliver();
        Rows& rows = *collection_.rows<CollectiveRow>();
        std::map<Ref<Comm>, std::uint64_t> begun;
        for (std::uint32_t member = undefined32; auto part = parts_.next();) {
            if (std::exchange(member, part->member) != part->member) {
                begun.clear();
            }
            part->row.sequence = begun[part->row.communicator]++;
            rows.add(member, part->row);
        }
        left_out_.report(collection_.context, collection_.trace);
    }

private:
    struct Part {
        std::uint32_t member = 0;
        std::uint64_t position = 0;
        CollectiveRow row;

        [[nodiscard]] auto order() const { return std::tie(member, row.start, row.location.id, position); }
        bool operator<(const Part& other) const { return order() < other.order(); }
    };

    Collection& collection_;
    parallel::Shuffle<Part> parts_;
    LocationFindings left_out_;
};

} // namespace

// clang-format off
Schema collectives_table() {
    using Row = CollectiveRow;
    return {"collectives", "collective call", "Each rank's part in each collective operation, by rank and start",
            typeid(Row), sizeof(Row), observe<CollectiveLister>, {
        FROOM_COLUMN(start, time, "When the rank began it"),
        FROOM_COLUMN(end, time, "When it completed there"),
        FROOM_COLUMN(location, location, "The location that recorded its start"),
        FROOM_WORDS(operation, collective_name, "OTF2's operation, such as allreduce"),
        FROOM_COLUMN(communicator, communicator, "The communicator"),
        FROOM_COLUMN(sequence, number, "Its number on the communicator, from 0; the same for all parts of it"),
        FROOM_COLUMN(root, location, "The location that stands for the root, or -1"),
        FROOM_COLUMN(bytes_sent, bytes, "What this rank sent"),
        FROOM_COLUMN(bytes_received, bytes, "What this rank received")}};
}
// clang-format on

} // namespace froom::tables
