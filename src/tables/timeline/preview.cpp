#include "tables/pairing.hpp"
#include "tables/timeline/timeline.hpp"

namespace froom::tables {

/// The first reading. The mark of a message's end has its process in the lower half. If it is tied to the call around
/// it, the upper half says how many events back that call's Enter is.
class Timeline::Preview final : public analysis::StackObserver<Preview>, public analysis::SyncListener {
public:
    Preview(Timeline& timeline, const Definitions& definitions)
        : StackObserver(timeline.survey_), timeline_(timeline), wanted_(timeline.wanted_),
          communicators_(analysis::Communicators::share(timeline.context_.world, timeline.survey_.trace)),
          flows_(flow_communicators(timeline.context_.world, definitions)),
          follows_calls_(timeline.context_.world.any(
              wanted_.calls && (wanted_.ends || !flows_.empty() || definitions.attributes.size() != 0))),
          nanoseconds_(0, 0, definitions.clock.rate, nanoseconds_per_second),
          sync_(timeline.survey_, communicators_, *this) {}

    void begin(const Stream& stream) override {
        process_ = timeline_.processes_.at(stream.location);
        sync_.begin(stream);
    }

    void event(Event& event, const EventPlace& place) override {
        left_ = {};
        if (follows_calls_) {
            StackObserver::event(event, place);
        }
        std::uint64_t order = place.position << 16U;
        for (const AttributeValue& attribute : event.attributes) {
            timeline_.terms_.note(attribute);
            if (left_.location == place.location) {
                timeline_.call_notes_.add({left_, order++, {}, attribute});
            }
        }
        if (wanted_.messages && analysis::Sync::wants(event.type)) {
            add_end(event, place);
        } else if (wanted_.samples && event.type == EventType::Metric) {
            timeline_.samples_.read(event, [&](std::uint64_t row, double) { timeline_.terms_.note_metric(row); });
        } else if (is_parameter(event.type)) {
            timeline_.terms_.note(event);
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        if (follows_calls_) {
            StackObserver::run(run, place);
        }
    }
    void end(const EventPlace& place) override {
        StackObserver::end(place);
        sync_.end();
    }

    void opened(OpenCall& call) { call.mark = calls_++; }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        if (wanted_.ends) {
            timeline_.ends_.set(call.mark, end);
        }
        left_ = ending == Ending::left ? call.enter : EventPlace();
    }

    bool operation(const analysis::Operation& operation) override { return is_message(operation); }

    void message(const analysis::Operation* send, const analysis::Operation* receive,
                 const analysis::Operation* /*probe*/) override {
        if (send == nullptr || receive == nullptr) {
            findings_.add(send, receive, true);
            return;
        }
        ++timeline_.counts_.messages;
        const analysis::End& from = send->post;
        const analysis::End& to = receive->named();
        constexpr unsigned position_bits = 38;
        const Arrow arrow{(std::uint64_t{from.place.location} + 1) << position_bits | from.place.position, true};
        // Viewers know only whole nanoseconds, and may take the two ends of a tie in either order.
        const bool is_later = to.time > from.time && nanoseconds_(to.time - from.time) >= 1;
        const Track receiver{to.place.location, static_cast<std::uint32_t>(to.mark)};
        note(from, {from.place, arrow, send->bytes, send->comm, send->tag, from.mark >> 32U != 0, !is_later, receiver});
        note(to, {to.place,
                  {is_later ? arrow.id : 0, false},
                  send->bytes,
                  send->comm,
                  send->tag,
                  is_later && to.mark >> 32U != 0,
                  false,
                  receiver});
        if (to.time < from.time) {
            findings_.count(to.place.on(), Severity::notice,
                            flows_.contains(send->comm)
                                ? "flows that end before they start, drawn to end at their start"
                                : "messages received before they were sent, drawn to arrive at once (--repair-clocks "
                                  "mends the times)");
        }
    }

    /// Collective.
    void finish() {
        sync_.finish();
        findings_.report(timeline_.context_, timeline_.survey_.trace);
    }

private:
    void add_end(const Event& event, const EventPlace& place) {
        const OpenCall& call = stack.innermost();
        const bool is_tied =
            stack.depth() != 0 && call.start == event.time && !call.resumed && flows_.contains(event.ref<Comm>());
        const std::uint64_t distance = is_tied ? place.position - call.enter.position : 0;
        sync_.add(event, {place, event.time, event.time, distance << 32U | process_});
    }

    void note(const analysis::End& end, const MessageNote& note) {
        timeline_.message_notes_.add(note);
        if (note.is_tied_to_call) {
            timeline_.call_notes_.add(
                {end.place.at(end.place.position - (end.mark >> 32U)), end.place.position << 16U, note.arrow, {}});
        }
    }

    Timeline& timeline_;
    Wanted wanted_;
    analysis::Communicators communicators_;
    std::set<Ref<Comm>> flows_;
    bool follows_calls_;
    TimeMap nanoseconds_;
    analysis::Sync sync_;
    LoneEnds findings_;
    std::uint32_t process_ = 0;
    std::uint64_t calls_ = 0;
    EventPlace left_; // the Enter of the call that the current event leaves
};

Timeline::Timeline(Context context, const Trace& trace, const Catalog& catalog, Wanted wanted)
    : context_(context), wanted_(wanted), survey_(context.world, trace),
      processes_(survey_.by_stream([&](Ref<Location> location) { return catalog.process_of(location); })),
      samples_(context.world, trace.definitions), call_notes_(context.world), message_notes_(context.world) {
    {
        OriginFinder origin_finder;
        Preview preview(*this, trace.definitions);
        survey_.read({&origin_finder, &preview});
        preview.finish();
        origin_ = origin_finder.finish(context.world);
    }
    Findings counted_again;
    samples_.report(counted_again, "");
    call_notes_.deliver();
    message_notes_.deliver();
    for (const Stream& stream : trace.streams) {
        for (auto notes = message_notes_.of(stream.location); !notes.empty();) {
            terms_.note(notes.take().comm);
        }
    }
    terms_.look_up(context.world, catalog);
}

} // namespace froom::tables
