#include "sources/paje/paje_source.hpp"

#include "sources/line_reader.hpp"
#include "sources/paje/simulator.hpp"

namespace froom::sources {

Trace read_paje_trace(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    paje::Simulator simulator(request, log);
    paje::Header header;
    paje::Line line;
    try {
        LineReader lines(request.path, pass);
        while (const auto text = lines.next()) {
            try {
                if (header.read(*text, line)) {
                    simulator.add(line);
                }
            } catch (const paje::BadLine& bad) {
                log.survive_line(request.path, lines.number(), bad.cause);
            }
        }
    } catch (const Damage& damage) {
        log.survive(damage);
    }
    return simulator.finish();
}

} // namespace froom::sources
