#pragma once

#include "model/error.hpp"
#include "sources/metrics/recording.hpp"
#include "sources/source.hpp"

namespace froom::sources::metrics {

/// Calls `read`, and returns false if --salvage has let it end at damage.
template <class Read>
bool salvaging(const Request& request, Findings& findings, Read read) {
    try {
        read();
        return true;
    } catch (const Damage& damage) {
        if (!request.salvage) {
            throw;
        }
        findings.note(Severity::loss, request.label, damage.cause());
        return false;
    }
}

/// Reads a file of any metric format. `host` is for series that name none, and may be empty.
Recording read_recording(const Request& request, const std::string& host, Pass& pass);

/// The trace that holds only this recording.
Trace trace_of(const Recording& recording, const std::string& label, Findings& findings);

bool is_hdf5(std::string_view head);
Recording read_slurm_profile(const Request& request, Pass& pass);

bool is_adios_profile(std::string_view head);
Recording read_adios_profile(const Request& request, const std::string& host, Pass& pass);

bool is_cluster_cockpit_job(const std::string& folder);
bool is_cluster_cockpit_data(std::string_view head);
/// The path is a job's folder, or its data.
Recording read_cluster_cockpit(const Request& request, const std::string& host, Pass& pass);

bool is_prometheus_answer(std::string_view head);
Recording read_prometheus(const Request& request, const std::string& host, Pass& pass);

Recording read_csv(const Request& request, const std::string& host, Pass& pass);

} // namespace froom::sources::metrics
