// The baseline: the least that a merger built on libotf2 must do. It streams one location at a time into one archive,
// with libotf2 applying the mapping tables and clock offsets, and prints how many events it wrote.
//
// Wherever there is a choice, the baseline gets the cheaper one. It reads the global definitions only to find the
// locations, unifies nothing, writes no definitions, remaps no id and uses the smallest definition chunks.

#include "libotf2.hpp"

#include <iostream>
#include <span>
#include <vector>

namespace benchmark {
namespace {

using Reader = Owned<OTF2_Reader, OTF2_Reader_Close>;

/// A reader's callback that passes its event to the writer's function of the same record.
template <auto write, class... Fields>
OTF2_CallbackCode pass_on(OTF2_LocationRef, OTF2_TimeStamp time, std::uint64_t, void* writer,
                          OTF2_AttributeList* attributes, Fields... fields) {
    return write(static_cast<OTF2_EvtWriter*>(writer), attributes, time, fields...) == OTF2_SUCCESS
               ? OTF2_CALLBACK_SUCCESS
               : OTF2_CALLBACK_INTERRUPT;
}

/// For the records of an MPI program.
auto event_callbacks() {
    Owned<OTF2_EvtReaderCallbacks, OTF2_EvtReaderCallbacks_Delete> owned(check(OTF2_EvtReaderCallbacks_New()));
    auto* const callbacks = owned.get();
#define PASS_ON(RECORD)                                                                                                \
    check(OTF2_EvtReaderCallbacks_Set##RECORD##Callback(callbacks, pass_on<OTF2_EvtWriter_##RECORD>))
    PASS_ON(Enter);
    PASS_ON(Leave);
    PASS_ON(Metric);
    PASS_ON(ProgramBegin);
    PASS_ON(ProgramEnd);
    PASS_ON(MpiSend);
    PASS_ON(MpiRecv);
    PASS_ON(MpiIsend);
    PASS_ON(MpiIsendComplete);
    PASS_ON(MpiIrecvRequest);
    PASS_ON(MpiIrecv);
    PASS_ON(MpiRequestTest);
    PASS_ON(MpiCollectiveBegin);
    PASS_ON(MpiCollectiveEnd);
    PASS_ON(CommCreate);
    PASS_ON(CommDestroy);
#undef PASS_ON
    return owned;
}

std::vector<OTF2_LocationRef> read_locations(OTF2_Reader* reader) {
    std::vector<OTF2_LocationRef> locations;
    const Owned<OTF2_GlobalDefReaderCallbacks, OTF2_GlobalDefReaderCallbacks_Delete> callbacks(
        check(OTF2_GlobalDefReaderCallbacks_New()));
    check(OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
        callbacks.get(), [](void* list, OTF2_LocationRef location, OTF2_StringRef, OTF2_LocationType, std::uint64_t,
                            OTF2_LocationGroupRef) noexcept {
            static_cast<std::vector<OTF2_LocationRef>*>(list)->push_back(location);
            return OTF2_CALLBACK_SUCCESS;
        }));
    OTF2_GlobalDefReader* const definitions = check(OTF2_Reader_GetGlobalDefReader(reader));
    check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks.get(), &locations));
    std::uint64_t count = 0;
    check(OTF2_Reader_ReadAllGlobalDefinitions(reader, definitions, &count));
    check(OTF2_Reader_CloseGlobalDefReader(reader, definitions));
    return locations;
}

class Loop {
public:
    explicit Loop(const std::string& folder) : archive_(create_archive(folder, OTF2_CHUNK_SIZE_MIN)) {
        check(OTF2_Archive_OpenEvtFiles(archive_.get()));
        check(OTF2_Archive_OpenDefFiles(archive_.get()));
    }

    void copy_archive(const std::string& folder) {
        const Reader reader(check(OTF2_Reader_Open((folder + "/traces.otf2").c_str())));
        check(OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()));
        const std::vector<OTF2_LocationRef> locations = read_locations(reader.get());
        check(OTF2_Reader_OpenDefFiles(reader.get()));
        check(OTF2_Reader_OpenEvtFiles(reader.get()));
        for (const OTF2_LocationRef location : locations) {
            copy_location(reader.get(), location);
        }
    }

    std::uint64_t finish() {
        check(OTF2_Archive_CloseEvtFiles(archive_.get()));
        check(OTF2_Archive_CloseDefFiles(archive_.get()));
        check(OTF2_Archive_Close(archive_.release()));
        return events_;
    }

private:
    void copy_location(OTF2_Reader* reader, OTF2_LocationRef location) {
        std::uint64_t read = 0;
        OTF2_EvtReader* const events = check(OTF2_Reader_GetEvtReader(reader, location));
        OTF2_DefReader* const definitions = check(OTF2_Reader_GetDefReader(reader, location));
        check(OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &read));
        check(OTF2_Reader_CloseDefReader(reader, definitions));

        OTF2_EvtWriter* const writer = check(OTF2_Archive_GetEvtWriter(archive_.get(), next_location_));
        check(OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks_.get(), writer));
        check(OTF2_Reader_ReadAllLocalEvents(reader, events, &read));
        check(OTF2_Reader_CloseEvtReader(reader, events));
        std::uint64_t written = 0;
        check(OTF2_EvtWriter_GetNumberOfEvents(writer, &written));
        if (written != read) {
            throw std::runtime_error("an input has events of a type that this loop does not copy.");
        }
        events_ += written;
        check(OTF2_Archive_CloseEvtWriter(archive_.get(), writer));
        // Viewers expect a .def file beside each .evt.
        OTF2_DefWriter* const no_definitions = check(OTF2_Archive_GetDefWriter(archive_.get(), next_location_++));
        check(OTF2_Archive_CloseDefWriter(archive_.get(), no_definitions));
    }

    Owned<OTF2_Archive, OTF2_Archive_Close> archive_;
    decltype(event_callbacks()) callbacks_ = event_callbacks();
    OTF2_LocationRef next_location_ = 0;
    std::uint64_t events_ = 0;
};

} // namespace
} // namespace benchmark

int main(int argc, char** argv) try {
    const std::span arguments(argv, static_cast<std::size_t>(argc));
    if (arguments.size() < 3) {
        std::cerr << "Usage: froom-plain-loop OUTPUT_FOLDER ARCHIVE_FOLDER...\n";
        return 2;
    }
    benchmark::Loop loop(arguments[1]);
    for (const char* folder : arguments.subspan(2)) {
        loop.copy_archive(folder);
    }
    std::cout << loop.finish() << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << "froom-plain-loop: " << error.what() << '\n';
    return 1;
}
