#include "tables/producer.hpp"
#include "tables/timeline/timeline.hpp"

namespace froom::tables {

/// The second reading.
class Timeline::Writing final : public analysis::StackObserver<Writing> {
public:
    Writing(Timeline& timeline, TimelineWriter& writer)
        : StackObserver(timeline.survey_), timeline_(timeline), wanted_(timeline.wanted_), terms_(timeline.terms_),
          writer_(writer) {}

    void begin(const Stream& stream) override {
        label_ = &timeline_.survey_.trace.labels.at(index_of(stream.input));
        track_ = {static_cast<std::uint32_t>(stream.location.id), timeline_.processes_.at(stream.location)};
        call_notes_ = timeline_.call_notes_.of(stream.location);
        message_notes_ = timeline_.message_notes_.of(stream.location);
        writer_.begin(track_);
    }

    void event(Event& event, const EventPlace& place) override {
        if (wanted_.calls) {
            attributes_ = event.attributes;
            StackObserver::event(event, place);
            attributes_ = {};
            findings_.add(event);
        }
        if (message_notes_.position() == place.position) {
            write_message(event, message_notes_.take());
        } else if (wanted_.samples && event.type == EventType::Metric) {
            timeline_.samples_.read(event, [&](std::uint64_t row, double value) {
                writer_.sample(event.time, row, terms_.of_metric(row), value);
                ++timeline_.counts_.samples;
            });
        } else if (wanted_.calls && is_parameter(event.type)) {
            write_parameter(event);
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        for (std::size_t done = 0; wanted_.calls && done < run.size();) {
            const std::uint64_t position = place.position + done;
            const std::size_t unnoted = std::min<std::uint64_t>(run.size() - done, call_notes_.position() - position);
            if (done += write_while_nested(run.subspan(done, unnoted), place.at(position)); done < run.size()) {
                StackObserver::run(run.subspan(done, 1), place.at(place.position + done));
                ++done;
            }
        }
    }
    void end(const EventPlace& place) override {
        StackObserver::end(place);
        findings_.report(timeline_.context_.findings, *label_);
        timeline_.samples_.report(timeline_.context_.findings, *label_);
        writer_.end(*label_);
    }

    void opened(const OpenCall& call) {
        const auto [name, category] = terms_.of(call.region);
        reset(call.start, name, category);
        slice_.end = wanted_.ends ? timeline_.ends_.get(timeline_.counts_.calls) : call.start;
        ++timeline_.counts_.calls;
        if ((!attributes_.empty() || call_notes_.position() == call.enter.position) && !call.resumed) {
            add_details(call);
        }
        writer_.enter(slice_);
    }
    void closed(const OpenCall& /*call*/, Ticks end, Ending ending) {
        findings_.closed(ending);
        writer_.leave(end);
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { findings_.stray(); }

private:
    std::size_t write_while_nested(std::span<const RegionEvent> run, const EventPlace& place) {
        const std::size_t depth = stack.depth();
        const std::size_t count = stack.add_while_nested(run, place);
        const std::size_t entered = (count + stack.depth() - depth) / 2;
        ends_.clear();
        while (wanted_.ends && ends_.size() < entered) {
            ends_.push_back(timeline_.ends_.get(timeline_.counts_.calls + ends_.size()));
        }
        timeline_.counts_.calls += entered;
        writer_.run({run.first(count), ends_, terms_.regions()});
        return count;
    }

    void reset(Ticks time, Ref<String> name, Ref<String> category) {
        slice_.start = slice_.end = time;
        slice_.name = name;
        slice_.category = category;
        slice_.arguments.clear();
        slice_.arrows.clear();
    }

    /// A later one replaces one of the same name, as in Chrome's format.
    void add(const Argument& argument) {
        const auto same = std::find_if(slice_.arguments.begin(), slice_.arguments.end(),
                                       [&](const Argument& other) { return other.name == argument.name; });
        (same == slice_.arguments.end() ? slice_.arguments.emplace_back() : *same) = argument;
    }
    void add(std::span<const AttributeValue> attributes) {
        for (const AttributeValue& attribute : attributes) {
            add(terms_.of(attribute));
        }
    }

    [[gnu::noinline]] void add_details(const OpenCall& call) {
        add(attributes_);
        while (call_notes_.position() == call.enter.position) {
            const CallNote note = call_notes_.take();
            note.arrow.id != 0 ? slice_.arrows.push_back(note.arrow) : add(terms_.of(note.attribute));
        }
    }

    void write_message(const Event& event, const MessageNote& note) {
        const bool is_drawn_at_send = note.arrow.id == 0;
        reset(event.time, note.arrow.starts ? send_ : (is_drawn_at_send ? unlinked_ : receive_), message_);
        add({bytes_, Value::of(note.bytes)});
        add({tag_, Value::of(std::uint64_t{note.tag})});
        add({communicator_, Value::of(terms_.text_of(Value::of(note.comm)))});
        add(event.attributes);
        if (!is_drawn_at_send) {
            slice_.arrows.push_back(note.arrow);
        }
        note.is_tied_to_call ? writer_.describe_arrow(slice_) : writer_.mark(track_, slice_);
        if (note.draws_receive) {
            slice_.name = receive_;
            slice_.arrows.front().starts = false;
            writer_.mark(note.receiver, slice_);
        }
    }

    /// A log's instant is a parameter whose value is its name, and has its category as an attribute.
    void write_parameter(const Event& event) {
        const Ref<String> parameter = terms_.text_of(Value::of(event.ref<Parameter>()));
        if (event.type == EventType::ParameterString) {
            reset(event.time, terms_.text_of(Value::of(event.ref<String>())), parameter);
        } else {
            reset(event.time, parameter, parameter_);
            add({parameter, event.has(Field::int_value) ? Value{OTF2_TYPE_INT64, event[Field::int_value]}
                                                        : Value::of(event[Field::unsigned_value])});
        }
        for (const AttributeValue& attribute : event.attributes) {
            const Argument argument = terms_.of(attribute);
            if (argument.name == category_ && argument.value.type == OTF2_TYPE_STRING) {
                slice_.category = Ref<String>(argument.value.bits);
            } else {
                add(argument);
            }
        }
        writer_.mark(track_, slice_);
    }

    Timeline& timeline_;
    Wanted wanted_;
    Terms& terms_;
    TimelineWriter& writer_;
    const Ref<String> send_ = terms_.texts.intern("send");
    const Ref<String> receive_ = terms_.texts.intern("receive");
    const Ref<String> unlinked_ = terms_.texts.intern("receive, as recorded");
    const Ref<String> message_ = terms_.texts.intern("message");
    const Ref<String> parameter_ = terms_.texts.intern("parameter");
    const Ref<String> category_ = terms_.texts.intern("cat");
    const Ref<String> bytes_ = terms_.texts.intern("bytes");
    const Ref<String> tag_ = terms_.texts.intern("tag");
    const Ref<String> communicator_ = terms_.texts.intern("communicator");

    const std::string* label_ = nullptr;
    Track track_;
    analysis::Notes<CallNote>::Cursor call_notes_;
    analysis::Notes<MessageNote>::Cursor message_notes_;
    std::span<const AttributeValue> attributes_; // of the current event
    CallFindings findings_;
    Slice slice_;
    std::vector<Ticks> ends_;
};

Timeline::Counts Timeline::write(TimelineWriter& writer) {
    Writing writing(*this, writer);
    context_.findings.merge(survey_.read({&writing}));
    parallel::World& world = context_.world;
    return {world.sum(counts_.calls), world.sum(counts_.messages), world.sum(counts_.samples)};
}

} // namespace froom::tables
