#include "operators/edits/inserting.hpp"

namespace froom::operators {
namespace {

struct InsertOrders {
    std::shared_ptr<const Insertions> insertions;
    MetricModes metrics;
    std::function<void(Event&)> amend;
};

class InsertingStage final : public Stage {
public:
    InsertingStage(const InsertOrders& orders, Ref<Location> location, EventSink& next)
        : orders_(orders), due_(orders.insertions->of(location)), next_(next) {}

    void put(Event& event) override {
        insert_due();
        ++position_;
        strict_.note(orders_.metrics, event);
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override {
        while (!run.empty()) {
            insert_due();
            const std::size_t count = std::min<std::uint64_t>(run.size(), due_.position() - position_);
            position_ += count;
            next_.put_run(run.first(count));
            run = run.subspan(count);
        }
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override { insert_due(); }

private:
    void insert_due() {
        while (due_.position() == position_) {
            Event event = due_.take().event();
            if (orders_.amend) {
                orders_.amend(event);
            }
            strict_.put_with(event, next_);
        }
    }

    const InsertOrders& orders_;
    Insertions::Cursor due_;
    EventSink& next_;
    StrictMetrics strict_;
    std::uint64_t position_ = 0;
};

} // namespace

void insert_events(Trace& trace, std::shared_ptr<const Insertions> insertions, MetricModes metrics,
                   std::function<void(Event&)> amend) {
    InsertOrders all{std::move(insertions), std::move(metrics), std::move(amend)};
    trace.add_stage([orders = std::move(all)](const Stream& stream, EventSink& next, Findings&) {
        return std::make_unique<InsertingStage>(orders, stream.location, next);
    });
}

bool split_task_calls(analysis::Survey& survey, Trace& trace,
                      const std::function<bool(const analysis::TaskPause&)>& chosen) {
    const auto insertions = std::make_shared<Insertions>(survey.world);
    bool any = false;
    analysis::find_task_pauses(survey, [&](const analysis::TaskPause& pause) {
        const std::size_t count = chosen(pause) ? pause.calls.size() : 0;
        for (std::size_t depth = 0; depth < count; ++depth) {
            insertions->add({pause.suspended, undefined64 - depth, pause.calls[depth].leaving(pause.from)});
            insertions->add(
                {pause.resumed.at(pause.resumed.position + 1), depth, pause.calls[depth].entering(pause.to)});
            any = true;
        }
    });
    if (!survey.world.any(any)) {
        return false;
    }
    insertions->deliver();
    insert_events(trace, insertions, survey.metrics);
    return true;
}

} // namespace froom::operators
