#include "pipeline/commands/run_job.hpp"

#include "analysis/spans.hpp"
#include "clock/alignment.hpp"
#include "io/file.hpp"
#include "model/error.hpp"
#include "pipeline/commands/outputs.hpp"
#include "pipeline/engine/job_targets.hpp"

#include <algorithm>
#include <cstdio>

namespace froom {
namespace pipeline {
namespace {

/// Without steps, what went in is what came out. Otherwise the inputs are peeked at, if anything needs it.
void count_inputs(Session& session, const Job& job, Account& account) {
    const Written* written = nullptr;
    if (!account.outputs.empty()) {
        const auto& first = account.outputs.front().written;
        written = first ? &*first : nullptr;
    }
    if (written != nullptr && !account.has_steps) {
        account.extents = written->by_input;
    } else if (!job.summary.empty() || (written == nullptr && account.labels.size() > 1)) {
        Pass pass = session.world.pass();
        account.extents =
            analysis::extents_by_input(session.world, {.labels = account.labels, .streams = account.streams}, pass);
    }
    if (account.labels.size() > 1) {
        clock::note_lonely_inputs(written != nullptr ? written->by_input : account.extents, account.labels,
                                  session.findings);
    }
}

std::vector<RankLoad> gather_loads(Session& session, const std::vector<Stream>& streams) {
    const io::Counters files = session.files();
    return session.world.gather(RankLoad{streams.size(), own_bytes({.streams = streams}), files.opened, files.examined,
                                         session.bytes_exchanged()});
}

Result preview_job(Session& session, const Job& job, JobTrace loaded) {
    Account account{std::move(loaded.intake), has_steps(job)};
    session.phase("count", own_bytes(loaded.trace));
    const Preview preview = preview_outputs(session, job, loaded.trace, loaded.anonymizing);
    if (session.world.is_root()) {
        clock::note_lonely_inputs(preview.common.by_input, preview.labels, session.findings);
    }
    account.ranks = gather_loads(session, account.streams);
    return {session.world.is_root() ? dry_run_text(account, job, preview) : ""};
}

/// Takes a job from its trace to its committed outputs.
Result execute_job(Session& session, const Job& job, JobTrace loaded, Destinations& destinations,
                   const Examination& examination) {
    Account account{std::move(loaded.intake), has_steps(job)};
    std::string text = examination ? examination(session, loaded.trace) : "";
    account.outputs = write_outputs(session, job, std::move(loaded.trace), destinations, loaded.anonymizing);
    count_inputs(session, job, account);
    session.publish();
    account.ranks = gather_loads(session, account.streams);
    for (const auto& [path, map] : loaded.anonymizing.unsaved_maps) {
        io::write_private_file(destinations.work_path(path), map.json());
    }
    session.phase("sync");
    destinations.sync();
    session.phase("commit");
    const bool incomplete = session.world.broadcast(session.published().any(Severity::loss));
    if (!session.world.is_root()) {
        return {"", incomplete};
    }
    if (!job.summary.empty()) {
        io::write_file(destinations.work_path(job.summary), summary_json(account, session));
    }
    destinations.commit();
    text += closing_text(account, session);
    if (destinations.takes_standard_output()) {
        std::fputs(job.quiet ? "" : text.c_str(), stderr);
        text.clear();
    }
    return {text, incomplete};
}

} // namespace

Result run_job(const Ranks& ranks, const Job& job, LocationIds ids, const Examination& examination) {
    return Session::run(ranks, job.strict, job.quiet, [&](Session& session) {
        check_job(job);
        if (job.outputs.empty() && !job.dry_run && !examination) {
            fail<UsageError>("no output is given; name one with -o.");
        }
        check_outputs(session.world, job);
        session.phase("open");
        std::vector<Located> inputs = locate_inputs(session, job);
        Destinations destinations(session.context(), session.world.is_root() ? targets_of(job, inputs) : Targets());
        Result result;
        session.together([&] {
            operators::AnonymizeState anonymizing;
            if (job.dry_run) {
                anonymizing.kept_texts.emplace();
            } else {
                anonymizing.saves_map = [&](const std::string& path) { return destinations.work_path(path).empty(); };
            }
            JobTrace loaded = job_trace(session, job, std::move(inputs), ids, std::move(anonymizing));
            result = job.dry_run ? preview_job(session, job, std::move(loaded))
                                 : execute_job(session, job, std::move(loaded), destinations, examination);
        });
        return result;
    });
}

} // namespace pipeline

Result run(const Ranks& ranks, const Job& job) {
    return pipeline::run_job(ranks, job, pipeline::LocationIds::merged);
}

Result export_job(const Ranks& ranks, const Job& job) {
    if (std::any_of(job.outputs.begin(), job.outputs.end(),
                    [](const Output& output) { return output.kind == Output::Kind::archive; })) {
        fail<UsageError>("extract and export_job write data or reports; run writes archives.");
    }
    return pipeline::run_job(ranks, job, pipeline::LocationIds::own_if_alone);
}

Result extract(const Ranks& ranks, const Job& job) {
    return export_job(ranks, {.inputs = job.inputs,
                              .outputs = job.outputs,
                              .timezone = job.timezone,
                              .sources = job.sources,
                              .salvage = job.salvage,
                              .strict = job.strict,
                              .force = job.force,
                              .sync = job.sync,
                              .quiet = job.quiet,
                              .read_from = job.read_from});
}

void request_stop() noexcept {
    parallel::request_stop();
}

std::string version() {
    return FROOM_VERSION;
}

} // namespace froom
