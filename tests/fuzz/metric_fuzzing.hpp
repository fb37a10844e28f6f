#pragma once

#include "froom/error.hpp"
#include "io/file.hpp"
#include "sources/metrics/readers.hpp"

#include <cstdlib>

namespace froom::test {

inline void check_metric_stream(const Definitions& definitions, const Stream& stream, Pass& pass) {
    Ticks latest = 0;
    std::uint64_t count = 0;
    for_each_event(*stream.events, pass, [&](const Event& event) {
        const Metric& instance = definitions.metrics[event.ref<Metric>()];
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

/// Any bytes either convert to streams that agree with their definitions, or give an Error.
inline int fuzz_metrics(decltype(&sources::metrics::read_csv) read, const std::uint8_t* data, std::size_t size) {
    auto file = io::File::scratch();
    file.write(data, size);
    sources::Request request{"/proc/self/fd/" + std::to_string(file.descriptor()), "fuzz", "Europe/Berlin"};
    // The size chooses among the options, so that seeds are plain files.
    if (size % 2 == 1) {
        request.options = {.time_unit = "ms", .year = "2026", .columns = {"time,a", "time,gpu,b"}, .interleave = {"2"}};
    }
    request.salvage = size % 3 != 0;
    try {
        Pass pass;
        const Trace trace = sources::metrics::trace_of(read(request, "", pass), "fuzz", pass.findings);
        for (const Stream& stream : trace.streams) {
            check_metric_stream(trace.definitions, stream, pass);
        }
    } catch (const Error&) {
        // A refusal is a right answer.
    }
    return 0;
}

} // namespace froom::test
