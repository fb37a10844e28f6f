#include "operators/edits/dropping.hpp"

#include "operators/edits/link_filter.hpp"

namespace froom::operators {
namespace {

struct DropOrders {
    std::shared_ptr<Marks> marks;
    ContextTree contexts;
    std::vector<std::string> labels;
    std::string topic;
    std::function<void(Ref<Location>, Event&)> shift_rank;
};

class DroppingStage final : public Stage {
public:
    DroppingStage(const DropOrders& orders, const Stream& stream, EventSink& next, Findings& findings)
        : orders_(orders), location_(stream.location), input_(stream.input), track_(orders.marks->of(stream.location)),
          links_(orders.contexts), next_(next), findings_(findings) {}

    void put(Event& event) override {
        const bool marked = track_.has(position_++);
        if (is_on_region(event.type) ? !marked : admit_other(event, marked)) {
            next_.put(event);
        } else {
            ++dropped_;
        }
    }
    void put_run(std::span<RegionEvent> run) override {
        std::size_t kept = 0;
        for (std::size_t at = 0; at < run.size();) {
            auto [marked, count] = track_.word(position_ + at, run.size() - at);
            if (marked == 0 && kept == at) {
                kept = at += count;
                continue;
            }
            for (const std::size_t end = at + count; at != end; ++at, marked >>= 1U) {
                run[kept] = run[at];
                kept += ~marked & 1U;
            }
        }
        position_ += run.size();
        dropped_ += run.size() - kept;
        if (kept != 0) {
            next_.put_run(run.first(kept));
        }
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override {
        findings_.count(Severity::notice, orders_.labels.at(index_of(input_)), orders_.topic, dropped_);
    }

private:
    [[gnu::noinline]] bool admit_other(Event& event, bool marked) {
        const bool stays = links_.admits(event, marked);
        if (stays && orders_.shift_rank && event.spec().rank_slot != EventSpec::absent) {
            orders_.shift_rank(location_, event);
        }
        return stays;
    }

    const DropOrders& orders_;
    Ref<Location> location_;
    InputIndex input_;
    Marks::Track track_;
    LinkFilter links_;
    EventSink& next_;
    Findings& findings_;
    std::uint64_t position_ = 0;
    std::uint64_t dropped_ = 0;
};

} // namespace

void drop_marked(parallel::World& world, Trace& trace, std::shared_ptr<Marks> marks, std::string topic,
                 std::function<void(Ref<Location>, Event&)> shift_rank) {
    DropOrders all{std::move(marks), world.broadcast(ContextTree(trace.definitions)), trace.labels, std::move(topic),
                   std::move(shift_rank)};
    trace.add_stage([orders = std::move(all)](const Stream& stream, EventSink& next, Findings& findings) {
        return std::make_unique<DroppingStage>(orders, stream, next, findings);
    });
}

} // namespace froom::operators
