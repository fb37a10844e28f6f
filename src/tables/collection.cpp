#include "tables/collection.hpp"

namespace froom::tables {
namespace {

class SharedStack final : public analysis::StackObserver<SharedStack> {
public:
    SharedStack(const Collection& collection, const std::vector<CallProducer*>& listeners)
        : StackObserver(collection.survey), collection_(collection), listeners_(listeners) {}

    void event(Event& event, const EventPlace& place) override {
        StackObserver::event(event, place);
        findings_.add(event);
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        steps_.resize(std::max(steps_.size(), run.size()));
        CallStep* next = steps_.data();
        stack.account(*this);
        Ticks since = stack.now();
        const auto hand_on = [&] {
            const std::span<const CallStep> steps(steps_.data(), std::exchange(next, steps_.data()));
            for (std::size_t at = 0; !steps.empty() && at < listeners_.size(); ++at) {
                listeners_[at]->nested(since, steps);
            }
        };
        skim(
            run, place,
            [&](const RegionEvent& event, const OpenCall& innermost, Ticks /*elapsed*/, auto& /*mark*/) {
                *next++ = {event.time, innermost.start, innermost.region, Ref<Region>(event.region), event.leaves()};
                return true;
            },
            [&](std::span<const RegionEvent> one, const EventPlace& at) {
                hand_on();
                StackObserver::run(one, at);
                stack.account(*this);
                since = stack.now();
            });
        hand_on();
    }
    void end(const EventPlace& place) override {
        StackObserver::end(place);
        findings_.report(collection_.context.findings, collection_.label_of(place.on()));
    }

    void opened(const OpenCall& call) {
        for (CallProducer* listener : listeners_) {
            listener->opened(call);
        }
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) {
        for (CallProducer* listener : listeners_) {
            listener->ran(call, from, to);
        }
    }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        for (CallProducer* listener : listeners_) {
            listener->closed(call, end);
        }
        findings_.closed(ending);
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { findings_.stray(); }

private:
    const Collection& collection_;
    const std::vector<CallProducer*>& listeners_;
    CallFindings findings_;
    std::vector<CallStep> steps_;
};

} // namespace

Collection::Collection(Context shared, const Trace& source, const std::vector<const Schema*>& wanted)
    : context(shared), trace(source), survey(shared.world, source), catalog(source) {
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
    const auto has_times = [](const Rows& table) {
        const std::vector<Column>& columns = table.schema().columns;
        return std::any_of(columns.begin(), columns.end(), [](const Column& one) { return one.holds == Holds::time; });
    };
    if (!producers_.empty() || std::any_of(tables.begin(), tables.end(), has_times)) {
        read();
    }
}

const std::string& Collection::label_of(Ref<Location> location) const {
    const auto stream = std::partition_point(trace.streams.begin(), trace.streams.end(),
                                             [&](const Stream& own) { return own.location < location; });
    return trace.labels.at(index_of(stream->input));
}

const analysis::Communicators& Collection::communicators() {
    if (!communicators_) {
        communicators_.emplace(analysis::Communicators::share(context.world, trace));
    }
    return *communicators_;
}

void Collection::read() {
    OriginFinder origin_finder;
    SharedStack stack(*this, listeners_);
    std::vector<analysis::Observer*> observers{&origin_finder};
    if (!listeners_.empty()) {
        observers.push_back(&stack);
    }
    for (const auto& producer : producers_) {
        observers.push_back(producer.get());
    }
    observers.insert(observers.end(), analyses_.begin(), analyses_.end());
    context.findings.merge(listeners_.empty() && analyses_.empty() ? survey.read_flat(observers)
                                                                   : survey.read(observers));
    origin = origin_finder.finish(context.world);
    for (auto& producer : producers_) {
        producer->finish();
        producer.reset();
    }
}

} // namespace froom::tables
