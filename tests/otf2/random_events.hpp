#pragma once

#include "otf2/library_events.hpp"

#include <random>

namespace froom::test {

/// Events of every type given, with numbers of every width and the extremes of each.
class RandomEvents {
public:
    /// References are below `ids`, or UNDEFINED.
    RandomEvents(unsigned seed, std::uint64_t ids, std::span<const EventType> types = otf2::library_event_types)
        : random_(seed), ids_(ids), types_(types) {}

    std::vector<Event> stream(std::size_t count, Ticks start) {
        std::vector<Event> events;
        for (Ticks time = start; events.size() < count; time += below(3) * below(1000)) {
            // Half are Enter and Leave, so that the fused loop meets the ends of chunks.
            const EventType region_event = below(2) == 0 ? EventType::Enter : EventType::Leave;
            events.push_back(event(below(2) == 0 ? region_event : types_[below(types_.size())], time));
        }
        return events;
    }

private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

    std::uint64_t number(unsigned bytes) {
        const std::uint64_t all = bytes == 8 ? undefined64 : (std::uint64_t{1} << (8 * bytes)) - 1;
        const std::uint64_t power = std::uint64_t{1} << below(std::uint64_t{8} * bytes);
        const std::array choices{std::uint64_t{0}, all, all - 1, power, power - 1, random_() % power, random_() & all};
        return choices.at(below(choices.size()));
    }

    std::uint64_t reference(Kind kind) {
        const std::uint64_t limit = kind == Kind::io_paradigm ? std::min<std::uint64_t>(ids_, 255) : ids_;
        return below(20) == 0 ? undefined_id(kind) : number(4) % limit;
    }

    std::uint64_t field(const FieldSpec& spec, Ticks time) {
        if (spec.meaning == Meaning::reference) {
            return reference(spec.kind);
        }
        if (spec.meaning == Meaning::time) {
            return time + below(100);
        }
        return number(spec.encoding == Encoding::u8 ? 1 : spec.encoding == Encoding::c32 ? 4 : 8);
    }

    Event event(EventType type, Ticks time) {
        Event made(type, time);
        for (const FieldSpec& spec : made.spec().fields()) {
            made[spec.field] = field(spec, time);
        }
        const Layout layout = made.spec().layout;
        const bool has_values = layout == Layout::with_metric_values || layout == Layout::with_strings;
        for (std::uint64_t count = has_values ? number(1) : 0; count != 0; --count) {
            made.values.push_back(layout == Layout::with_strings ? Value{OTF2_TYPE_STRING, reference(Kind::string)}
                                                                 : Value{OTF2_TYPE_DOUBLE, number(8)});
        }
        const std::uint64_t attributes = below(8) != 0 ? 0 : 1 + below(below(10) == 0 ? 60 : 3);
        for (std::uint64_t id = 0; id < std::min(attributes, ids_); ++id) {
            Value value{static_cast<OTF2_Type>(1 + below(OTF2_TYPE_LOCATION_GROUP))};
            value.bits = value.target() ? reference(*value.target()) : number(Value::width(value.type));
            made.attributes.push_back({Ref<Attribute>(id), value});
        }
        return made;
    }

    std::mt19937_64 random_;
    std::uint64_t ids_;
    std::span<const EventType> types_;
};

} // namespace froom::test
