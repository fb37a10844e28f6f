#include "otf2/event_reader.hpp"

#include "model/error.hpp"
#include "otf2/event_codec.hpp"

namespace froom::otf2 {

bool EventReader::next_of_any_type(Event& event) {
    try {
        if (!decode_next(event)) {
            return false;
        }
    } catch (const Malformed& flaw) {
        throw Damage(file_.describe(flaw, record_start_),
                     events() == 0 ? empty_location_remedy
                                   : fmt::format("--salvage keeps the {} events before the damage.", events()));
    }
    event.time = clock_(raw_time_);
    if (event.type == EventType::BufferFlush) {
        event[Field::stop_time] = clock_(event[Field::stop_time]);
    }
    if (local_.has_tables) {
        map_event_refs(event, local_);
    }
    return true;
}

bool EventReader::decode_next(Event& event) {
    if (chunk_.at == nullptr) {
        next_chunk();
    }
    event.attributes.clear();
    for (;;) {
        record_start_ = chunk_.at;
        const std::uint8_t id = chunk_.byte();
        if (id == record::timestamp) {
            raw_time_ = chunk_.fixed(8);
            has_time_ = true;
            plain_ = !chunk_.swapped;
        } else if (id < event_specs.size() && event_specs[id].known()) {
            if (!has_time_) {
                Cursor::reject("an event has no time");
            }
            extended_ += decode_event(static_cast<EventType>(id), chunk_, event) ? 1U : 0U;
            ++records_;
            return true;
        } else if (id == record::attributes) {
            decode_attributes(chunk_.record(), event.attributes);
            skip_unknown_attributes(event.attributes);
        } else if (id >= event_specs.size()) {
            skip_unknown_event(id);
            event.attributes.clear();
        } else if (id != record::padding && id != record::end_of_file) {
            Cursor::reject("a record has an impossible id");
        } else {
            check_count();
            pass_.advance(file_.loaded());
            if (id == record::end_of_file) {
                chunk_.end = chunk_.at;
                return false;
            }
            next_chunk();
        }
    }
}

void EventReader::next_chunk() {
    record_start_ = nullptr;
    chunk_ = file_.next();
    plain_ = has_time_ && !chunk_.swapped;
    if (std::exchange(skipped_, false)) {
        records_ = file_.first_event() - 1;
    } else if (file_.first_event() != records_ + 1) {
        Cursor::reject("a chunk does not go on where the one before it ends");
    }
}

void EventReader::check_count() const {
    if (records_ != file_.last_event()) {
        Cursor::reject("the chunk does not hold the number of events that its header gives");
    }
}

void EventReader::skip_unknown_event(std::uint8_t id) {
    chunk_.record();
    if (!skip_unknown_) {
        throw Damage(fmt::format("{} holds an event with the unknown id {}, after {} others: it is corrupt, or of an "
                                 "OTF2 newer than 3.2, and cannot be remapped.",
                                 file_.path(), id, events()),
                     "--salvage drops and counts such events.");
    }
    ++records_;
    ++unknown_;
}

void EventReader::skip_unknown_attributes(std::vector<AttributeValue>& attributes) {
    unknown_attributes_ += std::erase_if(attributes, [&](const AttributeValue& entry) {
        if (has_unknown_type(entry.value) && !skip_unknown_) {
            throw Damage(fmt::format("{} holds an attribute with the unknown value type {}, after {} events: it is "
                                     "corrupt, or of an OTF2 newer than 3.2, and cannot be remapped.",
                                     file_.path(), entry.value.type, events()),
                         "--salvage drops and counts such attributes.");
        }
        return has_unknown_type(entry.value);
    });
}

void EventReader::skip_to_last_chunk() {
    if (file_.skip_to_last()) {
        skipped_ = true;
        chunk_ = {};
    }
}

std::optional<std::uint64_t> EventReader::skip_towards(std::uint64_t position) {
    try {
        const std::uint64_t offset = file_.offset();
        const auto next = file_.skip_to(position);
        if (next) {
            pass_.advance(file_.offset() - offset + file_.loaded());
            skipped_ = true;
            chunk_ = {};
        }
        return next;
    } catch (const Malformed&) {
        return std::nullopt; // reading on finds the damage, and says where it is
    }
}

void EventReader::report(Findings& findings, const std::string& label) const {
    findings.count(Severity::loss, label, "events with an unknown id, dropped", unknown_);
    findings.count(Severity::loss, label, "attributes with an unknown value type, dropped", unknown_attributes_);
    findings.count(Severity::warning, label, "events whose appended fields of a newer OTF2 were dropped", extended_);
}

} // namespace froom::otf2
