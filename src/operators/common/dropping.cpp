#include "operators/common/dropping.hpp"

#include "operators/common/sieve.hpp"

namespace froom::operators {
namespace {

struct DropOrders {
    std::shared_ptr<Verdicts> verdicts;
    ContextTree contexts;
    std::vector<std::string> labels;
    std::string topic;
};

class DroppingStage final : public Stage {
public:
    DroppingStage(const DropOrders& orders, const Stream& stream, EventSink& next, Findings& findings)
        : orders_(orders), input_(stream.input), track_(orders.verdicts->of(stream.location)), sieve_(orders.contexts),
          next_(next), findings_(findings) {}

    void put(Event& event) override {
        if (sieve_.admits(event, track_.drops_next())) {
            next_.put(event);
        } else {
            ++dropped_;
        }
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override {
        findings_.count(Severity::notice, orders_.labels.at(index_of(input_)), orders_.topic, dropped_);
    }

private:
    const DropOrders& orders_;
    InputIndex input_;
    Verdicts::Track track_;
    Sieve sieve_;
    EventSink& next_;
    Findings& findings_;
    std::uint64_t dropped_ = 0;
};

} // namespace

void drop_condemned(parallel::World& world, Trace& trace, std::shared_ptr<Verdicts> verdicts, std::string topic) {
    DropOrders all{std::move(verdicts), world.broadcast(ContextTree(trace.definitions)), trace.labels,
                   std::move(topic)};
    trace.add_stage([orders = std::move(all)](const Stream& stream, EventSink& next, Findings& findings) {
        return std::make_unique<DroppingStage>(orders, stream, next, findings);
    });
}

} // namespace froom::operators
