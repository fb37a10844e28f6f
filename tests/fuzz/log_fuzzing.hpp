#pragma once

#include "io/file.hpp"
#include "model/error.hpp"
#include "sources/source.hpp"

#include <cstdlib>

namespace froom::test {

inline void demand(bool condition) {
    if (!condition) {
        std::abort();
    }
}

/// Times never step back, calls nest, and every reference leads to a definition or to one of the `shared_comms` of a
/// run.
inline void demand_sound(const Stream& stream, const Definitions& definitions, std::size_t shared_comms = 0) {
    Pass pass;
    Ticks now = definitions.clock.offset;
    std::vector<Ref<Region>> open;
    for_each_event(*stream.events, pass, [&](Event& event) {
        demand(event.time >= std::exchange(now, event.time));
        map_event_refs(event, [&](Kind kind, std::uint64_t id) {
            demand(id < definitions.count(kind) ||
                   (kind == Comm::kind && id - sources::RunPart::first_comm < shared_comms));
            return id;
        });
        if (event.type == EventType::Enter) {
            open.push_back(event.ref<Region>());
        } else if (event.type == EventType::Leave) {
            demand(!open.empty() && open.back() == event.ref<Region>());
            open.pop_back();
        }
    });
    demand(open.empty() && now <= definitions.clock.offset + definitions.clock.length);
}

/// A file without a name.
struct FuzzFile {
    explicit FuzzFile(std::string_view bytes) { file.write(bytes.data(), bytes.size()); }

    io::File file = io::File::scratch();
    std::string path = fmt::format("/proc/self/fd/{}", file.descriptor());
};

/// For a format of two files: what comes before and after the first "@\n".
inline std::pair<std::string_view, std::string_view> two_files(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const std::size_t mark = std::min(bytes.find("@\n"), size);
    return {bytes.substr(0, mark), bytes.substr(std::min(mark + 2, size))};
}

/// Any bytes give an Error or a sound trace.
template <class Read>
int fuzz_log(const Read& read, std::string_view bytes) {
    const FuzzFile file(bytes);
    sources::Request request{file.path, "log"};
    request.salvage = true;
    std::optional<sources::RunPart> part;
    request.part = &part;
    Pass pass;
    Trace trace;
    try {
        trace = read(request, pass);
    } catch (const Error&) {
        return 0;
    }
    for (const Stream& stream : trace.streams) {
        demand_sound(stream, trace.definitions, part ? part->facts.comms.size() : 0);
    }
    return 0;
}

inline int fuzz_log(Trace (*read)(const sources::Request&, Pass&), const std::uint8_t* data, std::size_t size) {
    return fuzz_log(read, {reinterpret_cast<const char*>(data), size});
}

} // namespace froom::test
