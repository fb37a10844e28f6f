#include "sources/chrome/chrome_source.hpp"

#include "sources/chrome/batches.hpp"
#include "sources/chrome/converter.hpp"

namespace froom::sources {
namespace chrome {
namespace {

void convert_batches(Parser& parser, Converter& converter, logs::LogBuilder& log, bool has_spare_core, Pass& pass) {
    Batches batches(parser, has_spare_core);
    for (bool is_last = false; !is_last;) {
        const Batch& batch = batches.next();
        is_last = batch.is_last;
        for (const auto& [name, value] : batch.members) {
            converter.add_member(name, value);
        }
        for (std::size_t at = 0; at < batch.size; ++at) {
            converter.add(batch.records[at]);
        }
        log.count(Severity::loss, "events that are not valid JSON, skipped", batch.skipped);
        pass.advance(batch.bytes);
        if (batch.error) {
            std::rethrow_exception(batch.error);
        }
    }
}

} // namespace
} // namespace chrome

Trace read_chrome_trace(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    chrome::Converter converter(log);
    {
        chrome::Parser parser(request.path, request.salvage);
        try {
            chrome::convert_batches(parser, converter, log, request.has_spare_core, pass);
        } catch (const Damage& damage) {
            if (!parser.found_events()) {
                fail("{}\n  No events come before that place.", damage.cause());
            }
            log.survive(damage);
        }
        if (!parser.found_events() || converter.skipped_all()) {
            fail("{} is JSON, but not a trace: it has no {}.\n  Write it in Chrome's trace event format; "
                 "tau_trace2json, for one, needs -chrome.",
                 request.path,
                 parser.found_events() ? R"(event with a known phase ("ph") and a time in microseconds ("ts"))"
                                       : R"(array "traceEvents")");
        }
    }
    return converter.finish();
}

} // namespace froom::sources
