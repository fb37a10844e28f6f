#include "operators/operators.hpp"

#include "model/call_stack.hpp"
#include "model/error.hpp"
#include "operators/edits/record_kinds.hpp"
#include "operators/transform/public_event.hpp"

#include <set>

namespace froom::operators {
namespace custom {
namespace {

using transform::Access;

/// Passes the events of one reading through the caller's handler, and checks what comes out.
class HandlerStage final : public Stage, private transform::Output {
public:
    HandlerStage(const Transform& step, transform::Vocabulary& vocabulary, transform::Location location,
                 std::optional<std::uint64_t>& first_count, EventSink& next)
        : step_(step), vocabulary_(vocabulary), location_(std::move(location)), first_count_(first_count), next_(next),
          current_(Access::make(vocabulary)) {
        guarded([&] { handler_ = step.start(location_); });
    }

    void put(Event& event) override {
        if (!handler_) {
            next_.put(event);
            return;
        }
        Access::record(current_) = event;
        guarded([&] { handler_->on_event(current_, *this); });
    }

    void finish() override {
        if (handler_) {
            guarded([&] { handler_->on_end(*this); });
        }
        if (first_count_.value_or(count_) != count_) {
            refuse(fmt::format("it emitted {} events, after {} before; every reading must emit the same events", count_,
                               *first_count_));
        }
        first_count_ = count_;
    }

private:
    void emit(const transform::Event& event) override {
        if (Access::vocabulary(event) != &vocabulary_) {
            refuse("it emitted an event that it kept from another reading or step");
        }
        outgoing_ = Access::record(event);
        send();
    }
    void enter(std::uint64_t time, std::string_view region) override { send(EventType::Enter, time, region); }
    void leave(std::uint64_t time, std::string_view region) override { send(EventType::Leave, time, region); }

    void send(EventType type, Ticks time, std::string_view region) {
        outgoing_ = Event(type, time, {vocabulary_.region(region).id});
        send();
    }

    void send() {
        if (outgoing_.time == undefined64) {
            refuse(fmt::format("it emitted {} at an undefined time", outgoing_.spec().name));
        }
        if (outgoing_.time < last_time_) {
            refuse(fmt::format("it emitted {} at tick {} after an event at tick {}; time must not step back",
                               outgoing_.spec().name, outgoing_.time, last_time_));
        }
        last_time_ = outgoing_.time;
        ++count_;
        try {
            next_.put(outgoing_);
        } catch (...) {
            failure_ = std::current_exception();
            throw;
        }
    }

    [[noreturn]] void refuse(std::string_view cause) {
        if (!failure_) {
            failure_ =
                std::make_exception_ptr(Error(fmt::format("the transform '{}' failed on {}/{}/{}: {}", step_.name,
                                                          location_.label, location_.group, location_.name, cause)));
        }
        std::rethrow_exception(failure_);
    }

    /// A failure further down passes through the caller's code, which must neither hide it nor be blamed for it.
    template <class Call>
    void guarded(const Call& call) {
        try {
            call();
        } catch (const std::exception& error) {
            refuse(error.what());
        } catch (...) {
            refuse("it threw something that is no std::exception");
        }
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

    const Transform& step_;
    transform::Vocabulary& vocabulary_;
    transform::Location location_;
    std::optional<std::uint64_t>& first_count_;
    EventSink& next_;
    transform::Event current_;
    Event outgoing_;
    Ticks last_time_ = 0;
    std::uint64_t count_ = 0;
    std::exception_ptr failure_;
    std::unique_ptr<transform::Handler> handler_;
};

/// The transform with the names that it sees. Stages keep it alive.
struct Binding {
    Binding(Transform own, transform::Names names, const Trace& trace)
        : step(std::move(own)), vocabulary(std::move(names)), labels(trace.labels), rate(trace.definitions.clock.rate) {
    }

    std::unique_ptr<Stage> stage(const Stream& stream, EventSink& next) {
        const transform::Names& names = vocabulary.names();
        const transform::Location location{labels.at(index_of(stream.input)),
                                           std::string(names.strings[names.groups.at(stream.location.id)]),
                                           std::string(names.of(Kind::location, stream.location.id)), rate};
        return std::make_unique<HandlerStage>(step, vocabulary, location, counts[stream.location], next);
    }

    Transform step;
    transform::Vocabulary vocabulary;
    std::vector<std::string> labels;
    std::uint64_t rate;
    /// How many events the first reading emitted.
    std::map<Ref<Location>, std::optional<std::uint64_t>> counts;
};

/// The events of one stream by type, and how many of its Enters and Leaves lack their partner.
struct Census final : EventSink, CallListener {
    explicit Census(const ContextTree& contexts) : stack(contexts) {}

    void put(Event& event) override {
        ++by_type[static_cast<std::size_t>(event.type)];
        stack.add(event, {}, *this);
    }
    void closed(const OpenCall& /*call*/, Ticks /*end*/, Ending ending) {
        flaws += ending == Ending::cut_short ? 1 : 0;
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { ++flaws; }
    [[nodiscard]] std::uint64_t unpaired() const { return flaws + stack.depth(); }

    std::array<std::uint64_t, event_specs.size()> by_type{};
    CallStack stack;
    std::uint64_t flaws = 0;
};

/// Tries the transform on this rank's streams. Returns the types of which it drops events.
EventTypes survey(Context context, const Trace& trace, Binding& binding) {
    const std::string name = fmt::format("the transform '{}'", binding.step.name);
    const ContextTree contexts = context.world.broadcast(ContextTree(trace.definitions));
    EventTypes lost;
    Pass pass = context.world.pass();
    for (const Stream& stream : trace.streams) {
        Census before(contexts);
        Census after(contexts);
        const auto stage = binding.stage(stream, after);
        for_each_event(*stream.events, pass, [&](Event& event) {
            before.put(event);
            stage->put(event);
        });
        stage->finish();
        pass.advance(0);

        const auto excess = [](std::uint64_t a, std::uint64_t b) { return a - std::min(a, b); };
        std::uint64_t dropped = 0;
        for (const EventType type : all_event_types) {
            const auto at = static_cast<std::size_t>(type);
            dropped += excess(before.by_type[at], after.by_type[at]);
            if (after.by_type[at] < before.by_type[at]) {
                lost.add(type);
            }
        }
        const std::string& label = trace.labels.at(index_of(stream.input));
        context.findings.count(Severity::notice, label, "events dropped by " + name, dropped);
        context.findings.count(Severity::warning, label, "Enters and Leaves that " + name + " left without a partner",
                               excess(after.unpaired(), before.unpaired()));
    }
    return lost;
}

} // namespace
} // namespace custom

void validate(const Transform& step) {
    if (!step.start) {
        fail<UsageError>("the transform '{}' has no `start` function.", step.name);
    }
}

/// A survey first learns which regions the transform adds and which kinds of events it drops, so the regions are
/// defined and the anchor is corrected here.
void apply_step(const Transform& step, Chain& chain) {
    const Context context = chain.context;
    Trace& trace = chain.clean_trace();
    parallel::World& world = context.world;
    Definitions& definitions = trace.definitions;
    const auto bind = [&] {
        return std::make_shared<custom::Binding>(step, world.broadcast(transform::Names(definitions)), trace);
    };

    const auto trial = bind();
    correct_completeness(world, custom::survey(context, trace, *trial), trace.anchor);
    const auto& added = trial->vocabulary.added();
    const auto all_added = world.concatenate(std::vector(added.begin(), added.end()));
    // In the order of their names, which does not depend on the ranks.
    for (const std::string& name : std::set(all_added.begin(), all_added.end())) {
        const Ref<String> text = definitions.strings.intern(name);
        definitions.regions.add({.name = text,
                                 .canonical_name = text,
                                 .description = definitions.strings.intern(""),
                                 .role = OTF2_REGION_ROLE_CODE,
                                 .paradigm = OTF2_PARADIGM_USER});
    }

    const auto binding = bind();
    binding->counts = std::move(trial->counts);
    binding->vocabulary.close();
    trace.add_stage(
        [binding](const Stream& stream, EventSink& next, Findings&) { return binding->stage(stream, next); });
    chain.cleanup.events_changed(Sweep::most, std::nullopt);
}

} // namespace froom::operators
