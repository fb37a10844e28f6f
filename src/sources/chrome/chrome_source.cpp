#include "sources/chrome/chrome_source.hpp"

#include "sources/chrome/converter.hpp"
#include "sources/chrome/parser.hpp"

#include <array>
#include <future>

namespace froom::sources {
namespace chrome {
namespace {

/// A core that no rank needs parses the next batch while this one is converted.
void convert_batches(Parser& parser, Converter& converter, logs::LogBuilder& log, bool has_spare_core, Pass& pass) {
    // On one core, a batch should stay in its cache. On two, it must be worth a thread.
    const std::size_t text_size = std::size_t{1} << (has_spare_core ? 20U : 16U);
    const auto policy = has_spare_core ? std::launch::async | std::launch::deferred : std::launch::deferred;
    std::array<Batch, 2> batches;
    const auto parse = [&](std::size_t turn) {
        return std::async(policy, [&, turn] { parser.fill(batches.at(turn % 2), text_size); });
    };
    std::future<void> parsing = parse(0);
    for (std::size_t turn = 0; parsing.valid(); ++turn) {
        parsing.get();
        const Batch& batch = batches.at(turn % 2);
        if (!batch.is_last) {
            parsing = parse(turn + 1);
        }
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
