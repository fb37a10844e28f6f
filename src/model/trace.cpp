#include "model/trace.hpp"

namespace froom {

void Trace::add_stage(std::function<std::unique_ptr<Stage>(const Stream&, EventSink&, Findings&)> make) {
    const auto shared = std::make_shared<const decltype(make)>(std::move(make));
    for (Stream& stream : streams) {
        stream.events = through(stream.events, [shared, before = stream](EventSink& next, Findings& findings) {
            return (*shared)(before, next, findings);
        });
    }
}

} // namespace froom
