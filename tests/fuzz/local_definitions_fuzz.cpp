// Any bytes as a local definition file. What is accepted is then applied to some events.

#include "fuzz/both_paths.hpp"
#include "otf2/local_definitions.hpp"

namespace froom::fuzz {
namespace {

/// An event of each type, with a call at each of the times where the correction changes.
std::string events_around(const std::vector<otf2::ClockOffset>& offsets) {
    const Temporary file("sound.evt");
    otf2::EventWriter writer(file.path, 1U << 16U);
    const auto put = [&](EventType type, Ticks time, std::uint64_t field) {
        Event event(type, time, {field, field, field});
        writer.put(event);
    };
    for (const EventType type : all_event_types) {
        put(type, 0, 1);
    }
    std::uint64_t region = 0;
    for (const auto& offset : std::span(offsets).first(std::min<std::size_t>(offsets.size(), 8))) {
        put(EventType::Enter, offset.time, region);
        put(EventType::Leave, offset.time + (offset.time == undefined64 ? 0 : 1), region++);
    }
    put(EventType::Leave, undefined64, 0);
    writer.finish();
    return io::read_file(file.path, undefined64);
}

} // namespace
} // namespace froom::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace froom;
    fuzz::Case given(data, size);
    const fuzz::Temporary input("in.def");
    io::write_file(input.path, given.file);
    otf2::LocalDefinitions local;
    try {
        otf2::ChunkFile file(io::File::open(input.path), given.file.size(), given.input_chunk());
        local = otf2::read_local_definitions(file);
    } catch (const Damage&) {
        return 0;
    }
    std::size_t entries = 0;
    for (const otf2::MappingTable& table : local.tables) {
        entries += table.dense.size() + table.sparse.size();
    }
    fuzz::require(entries <= size, "tables are no larger than their file");
    given.settings &= ~fuzz::Case::tiny_input_chunks;
    fuzz::compare_paths(fuzz::events_around(local.offsets), local, given);
    return 0;
}
