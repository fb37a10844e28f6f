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

/// One job, from its trace to its committed outputs.
class JobRun {
public:
    JobRun(Session& session, const Job& job, Destinations& destinations, JobTrace loaded)
        : session_(session), world_(session.world), job_(job), destinations_(destinations),
          trace_(std::move(loaded.trace)),
          anonymizing_(std::move(loaded.anonymizing)), account_{std::move(loaded.intake)} {
        account_.has_steps = has_steps(job);
    }

    Result preview() {
        session_.phase("count", own_bytes(trace_));
        const Preview preview = preview_outputs(session_, job_, trace_, anonymizing_);
        if (world_.is_root()) {
            note_lonely_inputs(preview.common.by_input, preview.labels);
        }
        gather_loads();
        return {world_.is_root() ? dry_run_text(account_, job_, preview) : ""};
    }

    Result execute(const Examination& examination) {
        std::string text = examination.read ? examination.read(session_, trace_, destinations_) : "";
        account_.outputs = write_outputs(session_, job_, std::move(trace_), destinations_, anonymizing_);
        count_inputs();
        session_.publish();
        gather_loads();
        for (const auto& [path, map] : anonymizing_.unsaved_maps) {
            io::write_private_file(destinations_.work_path(path), map.json());
        }
        session_.phase("sync");
        destinations_.sync();
        session_.phase("commit");
        const bool incomplete = world_.broadcast(session_.published().any(Severity::loss));
        if (!world_.is_root()) {
            return {"", incomplete};
        }
        if (!job_.summary.empty()) {
            io::write_file(destinations_.work_path(job_.summary), summary_json(account_, session_));
        }
        destinations_.commit();
        text += closing_text(account_, session_);
        if (destinations_.takes_standard_output()) {
            std::fputs(job_.quiet ? "" : text.c_str(), stderr);
            text.clear();
        }
        return {text, incomplete};
    }

private:
    /// Without steps, what went in is what came out. Otherwise the inputs are peeked at, if anything needs it.
    void count_inputs() {
        const Written* written = nullptr;
        if (!account_.outputs.empty()) {
            const auto& first = account_.outputs.front().written;
            written = first ? &*first : nullptr;
        }
        if (written != nullptr && !account_.has_steps) {
            account_.extents = written->by_input;
        } else if (!job_.summary.empty() || (written == nullptr && account_.labels.size() > 1)) {
            Pass pass = world_.pass();
            account_.extents =
                analysis::extents_by_input(world_, {.labels = account_.labels, .streams = account_.streams}, pass);
        }
        if (account_.labels.size() > 1) {
            note_lonely_inputs(written != nullptr ? written->by_input : account_.extents, account_.labels);
        }
    }

    void note_lonely_inputs(const std::vector<Extent>& extents, const std::vector<std::string>& labels) {
        std::vector<Span> spans;
        spans.reserve(extents.size());
        for (const Extent& extent : extents) {
            spans.push_back(extent.span);
        }
        clock::note_lonely_inputs(spans, labels, session_.findings);
    }

    void gather_loads() {
        const io::Counters files = session_.files();
        account_.ranks = world_.gather(RankLoad{account_.streams.size(), own_bytes({.streams = account_.streams}),
                                                files.opened, files.examined, session_.bytes_exchanged()});
    }

    Session& session_;
    parallel::World& world_;
    const Job& job_;
    Destinations& destinations_;
    Trace trace_;
    operators::AnonymizeState anonymizing_;
    Account account_;
};

} // namespace

Result run_job(const Ranks& ranks, const Job& job, LocationIds ids, const Examination& examination) {
    return Session::run(ranks, job.strict, job.quiet, [&](Session& session) {
        check_job(job);
        if (job.outputs.empty() && !job.dry_run && !examination.read) {
            fail<UsageError>("no output is given; name one with -o.");
        }
        check_outputs(session.world, job);
        session.phase("open");
        std::vector<Located> inputs = locate_inputs(session, job);
        Targets targets = session.world.is_root() ? targets_of(job, inputs) : Targets();
        for (const std::string& file : examination.files) {
            targets.files.push_back({file});
        }
        Destinations destinations(session.context(), std::move(targets));
        Result result;
        session.together([&] {
            operators::AnonymizeState anonymizing;
            if (job.dry_run) {
                anonymizing.kept_texts.emplace();
            } else {
                anonymizing.saves_map = [&](const std::string& path) { return destinations.work_path(path).empty(); };
            }
            JobRun run(session, job, destinations,
                       job_trace(session, job, std::move(inputs), ids, std::move(anonymizing)));
            result = job.dry_run ? run.preview() : run.execute(examination);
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
