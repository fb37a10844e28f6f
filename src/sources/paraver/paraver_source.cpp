#include "sources/paraver/paraver_source.hpp"

#include "model/text.hpp"
#include "sources/companions.hpp"
#include "sources/line_reader.hpp"
#include "sources/paraver/converter.hpp"

namespace froom::sources {
namespace paraver {
namespace {

void read_records(LineReader& lines, Converter& converter, logs::LogBuilder& log) {
    while (const auto line = lines.next()) {
        // What is left of a number is a number too, so only the time tells whether the last line is whole.
        if (!lines.terminated() && !converter.is_complete_with(*line)) {
            throw CutShort(fmt::format("{} ends inside line {}.", lines.path(), lines.number()), salvage_remedy);
        }
        try {
            converter.add(*line);
        } catch (const BadLine& bad) {
            log.survive_line(lines.path(), lines.number(), bad.cause);
        }
    }
}

} // namespace
} // namespace paraver

Trace read_paraver_trace(const Request& request, Pass& pass) {
    return read_paraver_trace(request, find_companion(request.path, ".pcf"), find_companion(request.path, ".row"),
                              pass);
}

Trace read_paraver_trace(const Request& request, const std::string& pcf, const std::string& row, Pass& pass) {
    logs::LogBuilder log(request, pass);
    LineReader lines(request.path, pass);
    const auto header = paraver::Header::parse(trimmed(lines.next().value_or("")));
    if (!header) {
        throw Damage(fmt::format("{}, line 1: it is not the header of a Paraver trace of up to {} threads.",
                                 request.path, grouped(paraver::Header::most_threads)),
                     "Its form is `#Paraver (DATE):DURATION:NODES:APPLICATIONS:TASKS(THREADS:NODE,...)`.");
    }
    paraver::Labels labels(log.catalog);
    if (pcf.empty()) {
        log.note(Severity::warning,
                 "no .pcf file of its name is beside it, so calls and counters have numbers for names");
    } else {
        labels.read_pcf(pcf, pass);
    }
    if (!row.empty()) {
        labels.read_row(row, pass);
    }
    paraver::Converter converter(log, *header, labels, request.label);
    try {
        paraver::read_records(lines, converter, log);
    } catch (const Damage& damage) {
        log.survive(damage);
    }
    return converter.finish();
}

} // namespace froom::sources
