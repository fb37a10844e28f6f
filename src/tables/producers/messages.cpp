#include "analysis/messages.hpp"
#include "io/external_sort.hpp"
#include "tables/collection.hpp"
#include "tables/timeline_rows.hpp"

namespace froom::tables {
namespace {

struct MatrixRow {
    Ref<Location> sender, receiver;
    std::uint64_t messages = 0, bytes = 0, matched = 0;
};

/// Makes the rows of the messages and of the matrix. It relies on the order in which the pairing visits.
class MessageLister final : public Producer {
public:
    explicit MessageLister(Collection& collection)
        : collection_(collection), messages_(collection.rows<MessageRow>()), matrix_(collection.rows<MatrixRow>()),
          communicators_(analysis::Communicators::share(collection.context.world, collection.trace)),
          pairing_(std::in_place, collection.context.world, communicators_) {}

    void begin(const Stream& stream) override { location_ = stream.location; }
    void other(const Event& event, std::uint64_t position) override {
        if (analysis::MessagePairing::wants(event.type)) {
            pairing_->add(location_, position, event);
        }
    }

    void finish() override {
        const auto& [world, findings] = collection_.context;
        pairing_->pair([&](const analysis::Message& message) { add(message); });
        pairing_.reset();
        finish_cell();
        for (std::uint64_t done = 1; const auto message = by_time_.next(); ++done) {
            messages_->add(message->member.id, message->row);
            if (done % chunk_rows == 0) {
                world.poll();
            }
        }
        for (const auto& part : world.gather(std::move(left_out_))) {
            for (const auto& [what, count] : part) {
                const InputIndex input = collection_.trace.definitions.locations[what.first].input;
                findings.count(Severity::warning, collection_.trace.labels.at(index_of(input)), what.second, count);
            }
        }
    }

private:
    void add(const analysis::Message& message) {
        const auto& send = message.send;
        const auto& receive = message.receive;
        if (send && message.receiver.defined()) {
            add_to_matrix(message);
        } else if (send) {
            ++left_out_[{send->location, "sends to no location, left out"}];
            return;
        }
        if (messages_ == nullptr) {
            return;
        }
        if (send && receive) {
            by_time_.add({message.sender, send->position,
                          MessageRow{send->location, receive->location, send->time, receive->time, send->bytes,
                                     message.comm, message.tag}});
        } else if (send) {
            ++left_out_[{send->location, "sends without a receive, left out of the messages"}];
        } else {
            ++left_out_[{receive->location, "receives without a send, left out of the messages"}];
        }
    }

    struct Sent {
        Ref<Location> member;
        std::uint64_t position = 0;
        MessageRow row;

        [[nodiscard]] auto order() const { return std::tie(member.id, row.send_time, row.sender.id, position); }
        bool operator<(const Sent& other) const { return order() < other.order(); }
    };

    void add_to_matrix(const analysis::Message& message) {
        if (cell_.sender != message.sender || cell_.receiver != message.receiver) {
            finish_cell();
            cell_ = {message.sender, message.receiver};
        }
        ++cell_.messages;
        cell_.bytes += std::min(message.send->bytes, undefined64 - cell_.bytes);
        cell_.matched += message.receive ? 1U : 0U;
    }

    void finish_cell() {
        if (matrix_ != nullptr && cell_.messages != 0) {
            matrix_->add(cell_.sender.id, cell_);
        }
    }

    Collection& collection_;
    Rows* messages_;
    Rows* matrix_;
    analysis::Communicators communicators_;
    std::optional<analysis::MessagePairing> pairing_;
    Ref<Location> location_;
    MatrixRow cell_;
    io::ExternalSort<Sent> by_time_;
    std::map<std::pair<Ref<Location>, std::string>, std::uint64_t> left_out_;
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
    return {"matrix", "matrix cell", "Totals for each pair of MPI ranks with a send between them",
            typeid(Row), sizeof(Row), observe<MessageLister>, {
        FROOM_COLUMN(sender, location, "The location that stands for the sending rank"),
        FROOM_COLUMN(receiver, location, "The location that stands for the receiving rank"),
        FROOM_COLUMN(messages, number, "How many were sent"),
        FROOM_COLUMN(bytes, bytes, "Their total length"),
        FROOM_COLUMN(matched, number, "How many of them were matched with a receive")}};
}
// clang-format on

} // namespace froom::tables
