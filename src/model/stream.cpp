#include "model/stream.hpp"

namespace froom {
namespace {

class StagedSource final : public EventSource {
public:
    StagedSource(std::shared_ptr<const EventSource> source, MakeStage make)
        : source_(std::move(source)), make_(std::move(make)) {}

    void read(EventSink& sink, Pass& pass) const override {
        const auto stage = make_(sink, pass.findings);
        source_->read(*stage, pass);
        stage->finish();
    }

private:
    std::shared_ptr<const EventSource> source_;
    MakeStage make_;
};

} // namespace

void EventSink::put_run(std::span<RegionEvent> run) {
    for_each_event(run, [&](Event& event) { put(event); });
}

Extent EventSource::extent(Pass& pass) const {
    Extent found;
    for_each_event(*this, pass, [&](const Event& event) { found.include(event); });
    return found;
}

std::optional<Ticks> EventSource::first_time(Pass& pass) const {
    struct First final : EventSink {
        void put(Event& event) override { time = time.value_or(event.time); }
        [[nodiscard]] bool satisfied() const override { return time.has_value(); }
        std::optional<Ticks> time;
    } first;
    read(first, pass);
    return first.time;
}

std::shared_ptr<const EventSource> through(std::shared_ptr<const EventSource> source, MakeStage make) {
    return std::make_shared<StagedSource>(std::move(source), std::move(make));
}

} // namespace froom
