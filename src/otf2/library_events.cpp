#include "otf2/library_events.hpp"

#include "model/error.hpp"
#include "otf2/event_codec.hpp"
#include "otf2/library.hpp"

namespace froom::otf2 {
namespace {

struct Delivery {
    EventSink& sink;
    Pass& pass;
    std::uint64_t most;
    bool refuses_unknown;
    std::uint64_t delivered = 0;
    Event event;
    CallbackGuard guard;

    OTF2_CallbackCode deliver(EventType type, Ticks time, const OTF2_AttributeList* list,
                              std::initializer_list<std::uint64_t> fields) {
        const OTF2_CallbackCode code = guard.run([&] {
            event.type = type;
            event.time = time;
            std::copy(fields.begin(), fields.end(), event.fields.begin());
            if (event.has(Field::io_paradigm) && event[Field::io_paradigm] == OTF2_UNDEFINED_IO_PARADIGM) {
                event[Field::io_paradigm] = undefined32;
            }
            take_attributes(list);
            sink.put(event);
            event.values.clear();
            if (constexpr std::uint64_t poll_interval = 1U << 16U; ++delivered % poll_interval == 0) {
                pass.advance(0);
            }
        });
        return finished() ? OTF2_CALLBACK_INTERRUPT : code;
    }

    [[nodiscard]] bool finished() const { return delivered == most || sink.satisfied(); }

    void take_attributes(const OTF2_AttributeList* list) {
        event.attributes.resize(OTF2_AttributeList_GetNumberOfElements(list));
        for (std::uint32_t at = 0; at < event.attributes.size(); ++at) {
            OTF2_Type type = OTF2_TYPE_NONE;
            OTF2_AttributeValue value{};
            OTF2_AttributeList_GetAttributeByIndex(list, at, &event.attributes[at].attribute.id, &type, &value);
            event.attributes[at].value = from_library(type, value);
        }
        if (!refuses_unknown) { // our own reader has counted them
            std::erase_if(event.attributes, [](const AttributeValue& entry) { return has_unknown_type(entry.value); });
        }
    }
};

template <EventType type, class... Arguments>
OTF2_CallbackCode on_event(OTF2_LocationRef, OTF2_TimeStamp time, std::uint64_t, void* data, OTF2_AttributeList* list,
                           Arguments... arguments) {
    auto& delivery = *static_cast<Delivery*>(data);
    if constexpr (spec_of(type).layout == Layout::bare || spec_of(type).layout == Layout::sized) {
        static_assert(sizeof...(Arguments) == spec_of(type).count, "the table and libotf2 disagree");
        return delivery.deliver(type, time, list, {static_cast<std::uint64_t>(arguments)...});
    } else {
        const std::tuple all(arguments...);
        const OTF2_CallbackCode code = delivery.guard.run([&] {
            for (std::size_t at = 0; at < std::get<1>(all); ++at) {
                if constexpr (spec_of(type).layout == Layout::with_strings) {
                    delivery.event.values.push_back({OTF2_TYPE_STRING, std::get<2>(all)[at]});
                } else {
                    delivery.event.values.push_back({std::get<2>(all)[at], std::get<3>(all)[at].unsigned_int});
                }
            }
        });
        return code == OTF2_CALLBACK_SUCCESS ? delivery.deliver(type, time, list, {std::get<0>(all)}) : code;
    }
}

OTF2_CallbackCode on_unknown_event(OTF2_LocationRef location, OTF2_TimeStamp, std::uint64_t, void* data,
                                   OTF2_AttributeList*) {
    auto& delivery = *static_cast<Delivery*>(data);
    return delivery.guard.run([&] {
        if (delivery.refuses_unknown) {
            throw Damage(fmt::format("location {} holds an event of a newer OTF2, which cannot be remapped.", location),
                         "--salvage keeps the events before it.");
        }
    });
}

auto event_callbacks() {
    Handle<OTF2_EvtReaderCallbacks, OTF2_EvtReaderCallbacks_Delete> callbacks(OTF2_EvtReaderCallbacks_New());
    OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks.get(), on_unknown_event);
#define FROOM_ROW(ID, NAME, ...)                                                                                       \
    OTF2_EvtReaderCallbacks_Set##NAME##Callback(callbacks.get(), on_event<EventType::NAME>);
    FROOM_LIBRARY_EVENTS(FROOM_ROW)
#undef FROOM_ROW
    return callbacks;
}

bool apply_local_definitions(OTF2_Reader* reader, const ArchiveLayout& layout, const LocationFiles& files) {
    if (layout.plain_files && !files.definitions) {
        return true;
    }
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_DefReader* definitions = OTF2_Reader_GetDefReader(reader, files.id);
    std::uint64_t count = 0;
    return definitions == nullptr ? !layout.plain_files
                                  : OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count) == OTF2_SUCCESS;
}

} // namespace

void read_with_library(const ArchiveLayout& layout, const LocationFiles& files, std::uint64_t most, EventSink& sink,
                       Pass& pass) {
    const ErrorWatch errors;
    // In plain files, our own reader has dealt with unknown events already.
    Delivery delivery{sink, pass, most, !layout.plain_files};
    // One reader for each location, since libotf2 searches its locations linearly.
    const ReaderHandle reader = open_reader(layout.anchor());
    const bool opened = reader && OTF2_Reader_SelectLocation(reader.get(), files.id) == OTF2_SUCCESS &&
                        apply_local_definitions(reader.get(), layout, files) &&
                        OTF2_Reader_OpenEvtFiles(reader.get()) == OTF2_SUCCESS;
    bool sound = false;
    if (OTF2_EvtReader* events = opened ? OTF2_Reader_GetEvtReader(reader.get(), files.id) : nullptr) {
        OTF2_Reader_RegisterEvtCallbacks(reader.get(), events, event_callbacks().get(), &delivery);
        std::uint64_t count = 0;
        sound = OTF2_Reader_ReadAllLocalEvents(reader.get(), events, &count) == OTF2_SUCCESS || delivery.finished();
        delivery.guard.rethrow();
    }
    if (!sound) {
        errors.refuse_system_failure(layout.events(files.id));
        throw Damage(fmt::format("libotf2 cannot read {}: {}.", layout.events(files.id), errors.cause()),
                     fmt::format("--salvage keeps the {} events before the damage.", delivery.delivered));
    }
}

} // namespace froom::otf2
