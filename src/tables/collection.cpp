#include "tables/collection.hpp"

#include "model/text.hpp"

namespace froom::tables {
namespace {

struct StreamReader final : EventSink {
    StreamReader(const std::vector<std::unique_ptr<Producer>>& all, const std::vector<Ref<Region>>& context_regions)
        : producers(all), tracker(context_regions, *this) {}

    template <class... Parameters, class... Arguments>
    void tell(void (Producer::*method)(Parameters...), Arguments&&... arguments) {
        for (const auto& producer : producers) {
            ((*producer).*method)(arguments...);
        }
    }
    void opened(const analysis::Call& call) { tell(&Producer::opened, call); }
    void ran(Ref<Region> region, Ticks from, Ticks to) { tell(&Producer::ran, region, from, to); }
    void closed(const analysis::Call& call) { tell(&Producer::closed, call); }

    void put(Event& event) override {
        first_time = std::min(first_time, event.time);
        tracker.add(event);
        if (!is_on_region(event.type)) {
            tell(&Producer::other, event, position);
            stack_samples += event.type == EventType::CallingContextSample ? 1U : 0U;
        }
        ++position;
    }
    void put_run(std::span<RegionEvent> run) override {
        first_time = std::min(first_time, run.front().time);
        for (const RegionEvent& event : run) {
            tracker.add(event);
        }
        position += run.size();
    }

    const std::vector<std::unique_ptr<Producer>>& producers;
    analysis::CallTracker<StreamReader> tracker;
    Ticks first_time = undefined64;
    std::uint64_t position = 0;
    std::uint64_t stack_samples = 0;
};

} // namespace

Collection::Collection(Context shared, const Trace& source, const std::vector<const Schema*>& wanted)
    : context(shared), trace(source), catalog(Catalog::of(source)) {
    std::vector<void (*)(Collection&)> makers;
    for (const Schema& schema : schemas()) {
        if (std::count(wanted.begin(), wanted.end(), &schema) != 0) {
            tables.emplace_back(schema);
            if (std::count(makers.begin(), makers.end(), schema.produce) == 0) {
                makers.push_back(schema.produce);
            }
        }
    }
    for (const auto produce : makers) {
        produce(*this);
    }
    if (!producers_.empty()) {
        read();
    }
}

Ref<String> Collection::text(std::string_view content) {
    return catalog.texts.intern(valid_utf8(content));
}

void Collection::read() {
    const auto context_regions = analysis::share_context_regions(context.world, trace);
    StreamReader reader(producers_, context_regions);
    Pass pass = context.world.pass();
    for (const Stream& stream : trace.streams) {
        const std::string& label = trace.labels.at(index_of(stream.input));
        reader.position = 0;
        reader.tell(&Producer::begin, stream);
        stream.events->read(reader, pass);
        reader.tracker.finish().report(pass.findings, label);
        reader.tell(&Producer::end, pass.findings, label);
        pass.findings.count(Severity::notice, label, "call stack samples, which are no calls and are not exported",
                            std::exchange(reader.stack_samples, 0));
        pass.advance(0);
    }
    context.findings.merge(pass.findings);
    const Ticks first = context.world.all_reduce(reader.first_time, [](Ticks& a, Ticks b) { a = std::min(a, b); });
    origin = first == undefined64 ? std::nullopt : std::optional(first);
    reader.tell(&Producer::finish);
    producers_.clear();
}

} // namespace froom::tables
