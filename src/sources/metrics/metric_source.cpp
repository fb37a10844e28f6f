#include "sources/metrics/metric_source.hpp"

#include "sources/metrics/placement.hpp"
#include "sources/metrics/readers.hpp"
#include "sources/text_input.hpp"

namespace froom::sources {
namespace metrics {

Recording read_recording(const Request& request, const std::string& host, Pass& pass) {
    if (is_cluster_cockpit_job(request.path)) {
        return read_cluster_cockpit(request, host, pass);
    }
    const std::string head = read_head(request.path);
    if (is_cluster_cockpit_data(head)) {
        return read_cluster_cockpit(request, host, pass);
    }
    if (is_prometheus_answer(head)) {
        return read_prometheus(request, host, pass);
    }
    if (is_hdf5(head)) {
        return read_slurm_profile(request, pass);
    }
    return is_adios_profile(head) ? read_adios_profile(request, host, pass) : read_csv(request, host, pass);
}

Trace trace_of(const Recording& recording, const std::string& label, Findings& findings) {
    const Catalogue& catalogue = recording.catalogue;
    const Span span = recording.span();
    Trace trace;
    trace.anchor.creator = catalogue.creator;
    SampleClock clock;
    if (catalogue.timing == Timing::dated && !span.empty()) {
        clock.origin = span.first;
        trace.definitions.clock.realtime = static_cast<Nanoseconds>(span.first);
    }
    trace.definitions.clock.length = clock(span.last);

    Placer placer(trace.definitions, findings);
    const Placer::File file{catalogue, label};
    for (std::size_t series = 0; series < catalogue.series.size(); ++series) {
        trace.streams.push_back(stream_of(recording.samples[series], placer.place(file, series, {}), clock, {}));
    }
    return trace;
}

} // namespace metrics

bool is_certainly_metrics(std::string_view head) {
    return metrics::is_hdf5(head) || metrics::is_adios_profile(head) || metrics::is_cluster_cockpit_data(head) ||
           metrics::is_prometheus_answer(head);
}

bool is_metric_folder(const std::string& path) {
    return metrics::is_cluster_cockpit_job(path);
}

Trace read_metrics(const Request& request, Pass& pass) {
    return metrics::trace_of(metrics::read_recording(request, "", pass), request.label, pass.findings);
}

} // namespace froom::sources
