#include "io/external_sort.hpp"
#include "parallel/ask_root.hpp"
#include "tables/collection.hpp"
#include "tables/pairing.hpp"

#include <set>

namespace froom::tables {
namespace {

struct MessageRow {
    Ref<Location> sender, receiver;
    Ticks send_time = 0, receive_time = 0;
    std::uint64_t bytes = 0;
    Ref<Comm> communicator;
    std::uint32_t tag = 0;
};

struct MatrixRow {
    Ref<Location> sender, receiver;
    std::uint64_t messages = 0, bytes = 0, matched = 0;

    void add(const MatrixRow& other) {
        messages += other.messages;
        bytes += std::min(other.bytes, undefined64 - bytes);
        matched += other.matched;
    }
};

/// Makes the rows of the messages and of the matrix. It relies on the order in which the messages are told.
class MessageLister final : public SyncProducer {
public:
    explicit MessageLister(Collection& collection)
        : SyncProducer(collection.survey, collection.communicators()), collection_(collection),
          messages_(collection.rows<MessageRow>()), matrix_(collection.rows<MatrixRow>()),
          flows_(flow_communicators(collection.context.world, collection.trace.definitions)) {}

    bool operation(const analysis::Operation& operation) override { return is_message(operation); }

    void message(const analysis::Operation* send, const analysis::Operation* receive,
                 const analysis::Operation* /*probe*/) override {
        if (matrix_ != nullptr && send != nullptr && send->peer != undefined32) {
            add_to_matrix(*send, receive != nullptr);
        }
        if (send == nullptr || receive == nullptr) {
            lone_ends_.add(send, receive, messages_ != nullptr);
        } else if (messages_ != nullptr) {
            by_time_.add({send->member, send->post.place.position,
                          MessageRow{send->post.place.on(), receive->named().place.on(), send->post.time,
                                     receive->named().time, send->bytes, send->comm, send->tag}});
        }
    }

    void finish() override {
        SyncProducer::finish();
        while (const auto message = by_time_.next()) {
            messages_->add(message->member, message->row);
            collection_.context.world.step();
        }
        finish_matrix();
        lone_ends_.report(collection_.context, collection_.trace);
    }

private:
    struct Sent {
        std::uint32_t member = 0;
        std::uint64_t position = 0;
        MessageRow row;

        [[nodiscard]] auto order() const { return std::tie(member, row.send_time, row.sender.id, position); }
        bool operator<(const Sent& other) const { return order() < other.order(); }
    };
    /// A log's flows count only if they leave their process, which the root knows.
    struct Cell {
        MatrixRow row, flows;

        [[nodiscard]] auto ends() const { return std::pair(row.sender, row.receiver); }
    };

    void add_to_matrix(const analysis::Operation& send, bool is_matched) {
        const std::pair ends{Ref<Location>(send.member), Ref<Location>(send.peer)};
        if (cells_.size() == 0 || cell_.ends() != ends) {
            cell_ = {{ends.first, ends.second}, {}};
            cells_.push_back(cell_);
        }
        const bool is_flow = flows_.contains(send.comm);
        (is_flow ? cell_.flows : cell_.row).add({{}, {}, 1, send.bytes, is_matched ? 1U : 0U});
        cells_.set(cells_.size() - 1, cell_);
        if (is_flow) {
            flow_ends_.insert({ends.first, ends.second});
        }
    }

    void finish_matrix() {
        const auto processes = parallel::ask_root(collection_.context.world, flow_ends_, [&](Ref<Location> location) {
            return collection_.catalog.layout[location].process;
        });
        for (std::uint64_t at = 0; at < cells_.size(); ++at) {
            auto [row, flows] = cells_.get(at);
            if (flows.messages != 0 && processes.at(row.sender) != processes.at(row.receiver)) {
                row.add(flows);
            }
            if (row.messages != 0) {
                matrix_->add(row.sender.id, row);
            }
        }
    }

    Collection& collection_;
    Rows* messages_;
    Rows* matrix_;
    std::set<Ref<Comm>> flows_;
    std::set<Ref<Location>> flow_ends_;
    Cell cell_;
    io::ScratchArray<Cell> cells_;
    io::ExternalSort<Sent> by_time_;
    LoneEnds lone_ends_;
};

} // namespace

// clang-format off
Schema messages_table() {
    using Row = MessageRow;
    return {"messages", "message", "Each MPI send that was matched with a receive",
            typeid(Row), sizeof(Row), observe<MessageLister>, {
        FROOM_COLUMN(sender, location, "The location that recorded the send"),
        FROOM_COLUMN(receiver, location, "The location that recorded the receive"),
        FROOM_COLUMN(send_time, time, "When the send began"),
        FROOM_COLUMN(receive_time, time, "When the receive completed"),
        FROOM_COLUMN(bytes, bytes, "The length that was sent"),
        FROOM_COLUMN(communicator, communicator, "The communicator"),
        FROOM_COLUMN(tag, number, "The tag")}};
}

Schema matrix_table() {
    using Row = MatrixRow;
    return {"matrix", "matrix cell", "Totals for each pair of ranks with a send between them",
            typeid(Row), sizeof(Row), observe<MessageLister>, {
        FROOM_COLUMN(sender, location, "The location that stands for the sending rank"),
        FROOM_COLUMN(receiver, location, "The location that stands for the receiving rank"),
        FROOM_COLUMN(messages, number, "How many were sent"),
        FROOM_COLUMN(bytes, bytes, "Their total length"),
        FROOM_COLUMN(matched, number, "How many of them were matched with a receive")}};
}
// clang-format on

} // namespace froom::tables
