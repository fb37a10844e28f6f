// Any bytes either convert to streams that agree with their definitions, or give an Error.

#include "froom/error.hpp"
#include "io/file.hpp"
#include "sources/metrics/metric_source.hpp"

#include <cstdlib>

namespace {

void check_stream(const froom::Definitions& definitions, const froom::Stream& stream, froom::Pass& pass) {
    froom::Ticks latest = 0;
    std::uint64_t count = 0;
    for_each_event(*stream.events, pass, [&](const froom::Event& event) {
        const froom::Metric& instance = definitions.metrics[event.ref<froom::Metric>()];
        const auto member = definitions.metrics[instance.metric_class].members.at(0);
        if (event.time < std::exchange(latest, event.time) || instance.recorder != stream.location ||
            event.values.at(0).type != definitions.metric_members[member].value_type) {
            std::abort();
        }
        ++count;
    });
    if (count != definitions.locations[stream.location].events) {
        std::abort();
    }
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    auto file = froom::io::File::scratch();
    file.write(data, size);
    froom::sources::Request request{"/proc/self/fd/" + std::to_string(file.descriptor()), "fuzz", "Europe/Berlin"};
    // The size chooses among the options, so that seeds are plain files.
    if (size % 2 == 1) {
        request.options = {.time_unit = "ms", .year = "2026", .columns = {"time,a", "time,gpu,b"}, .interleave = {"2"}};
    }
    try {
        froom::Pass pass;
        const froom::Trace trace = froom::sources::read_metrics(request, "", pass);
        for (const froom::Stream& stream : trace.streams) {
            check_stream(trace.definitions, stream, pass);
        }
    } catch (const froom::Error&) {
        // A refusal is a right answer.
    }
    return 0;
}
