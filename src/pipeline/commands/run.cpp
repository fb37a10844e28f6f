#include "froom/froom.hpp"

#include "analysis/spans.hpp"
#include "io/file.hpp"
#include "model/error.hpp"
#include "operators/join_worlds.hpp"
#include "pipeline/commands/outputs.hpp"
#include "pipeline/engine/align.hpp"
#include "pipeline/engine/attach_metrics.hpp"

namespace froom {
namespace pipeline {
namespace {

bool has_steps(const Job& job) {
    const auto any_steps = [](const auto& list) {
        return std::any_of(list.begin(), list.end(), [](const auto& item) { return !item.steps.empty(); });
    };
    return !job.steps.empty() || any_steps(job.outputs);
}

/// One job, from its located inputs to its committed outputs.
class Run {
public:
    Run(Session& session, const Job& job, Destinations& destinations)
        : session_(session), world_(session.world), job_(job), destinations_(destinations) {}

    Result execute(std::vector<Located> inputs) {
        Trace trace = merge(std::move(inputs));
        if (job_.dry_run) {
            return preview(trace);
        }
        session_.publish();
        const std::vector<Stream> unchanged = trace.streams;
        transform(trace);
        account_.outputs = write_outputs(session_, job_, std::move(trace), destinations_, side_files_);
        count_inputs(unchanged);
        session_.publish();
        return finish();
    }

private:
    Trace merge(std::vector<Located> inputs) {
        Trace trace;
        account_.alignment = "wall";
        if (!job_.inputs.empty()) {
            Opened opened = open_inputs(session_, job_, std::move(inputs), side_files_);
            if (!has_steps(job_)) { // a step may drop the location
                for (const Stream& stream : opened.trace.streams) {
                    stream.events->check_early();
                }
            }
            session_.phase("align");
            account_.alignment = align_inputs(session_, job_, opened).name();
            account_.inputs = std::move(opened.inputs);
            for (const unify::NearMatch& match : opened.matches) {
                ++(match.kind == Kind::region ? account_.region_matches : account_.host_matches);
            }
            trace = std::move(opened.trace);
        }
        if (!job_.metrics.empty()) {
            session_.phase("metrics");
            attach_metrics(session_.context(), job_, trace);
        }
        account_.labels = trace.labels;
        account_.clock = trace.definitions.clock;
        account_.unified = trace.definitions.counts();
        load_ = {trace.streams.size(), own_bytes(trace)};
        return trace;
    }

    void transform(Trace& trace) {
        if (!job_.steps.empty()) {
            session_.phase("steps", own_bytes(trace));
            operators::apply(session_.context(), job_.steps, trace, side_files_);
        }
        if (job_.world == Worlds::joined) {
            operators::join_worlds(session_.context(), trace);
        }
    }

    /// Without steps, what went in is what came out. Otherwise the inputs are peeked at, if anything needs it.
    void count_inputs(const std::vector<Stream>& unchanged) {
        const auto& written = account_.outputs.front().written;
        if (written && !has_steps(job_)) {
            account_.extents = written->by_input;
        } else if (!job_.summary.empty() || (!written && account_.labels.size() > 1)) {
            account_.extents = peek(unchanged);
        }
        note_lonely_inputs(written ? written->by_input : account_.extents);
    }

    std::vector<Extent> peek(std::vector<Stream> streams) {
        Pass pass = world_.pass();
        return analysis::extents_by_input(world_, {.labels = account_.labels, .streams = std::move(streams)}, pass);
    }

    void note_lonely_inputs(const std::vector<Extent>& extents) {
        std::vector<Span> spans;
        spans.reserve(extents.size());
        for (const Extent& extent : extents) {
            spans.push_back(extent.span);
        }
        clock::note_lonely_inputs(spans, account_.labels, session_.findings);
    }

    void gather_loads() {
        load_.files_opened = io::counters().opened;
        load_.files_examined = io::counters().examined;
        load_.bytes_exchanged = world_.bytes_exchanged();
        account_.ranks = world_.gather(load_);
    }

    Result preview(const Trace& trace) {
        Pass pass = world_.pass();
        account_.extents = analysis::extents_by_input(world_, trace, pass);
        session_.findings.merge(pass.findings);
        note_lonely_inputs(account_.extents);
        gather_loads();
        return {world_.is_root() ? dry_run_text(account_, job_) : ""};
    }

    Result finish() {
        gather_loads();
        for (const auto& [path, content] : side_files_) {
            io::write_private_file(destinations_.work_path(path), content);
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
        return {closing_text(account_, session_), incomplete};
    }

    Session& session_;
    parallel::World& world_;
    const Job& job_;
    Destinations& destinations_;
    operators::SideFiles side_files_;
    Account account_;
    RankLoad load_;
};

} // namespace
} // namespace pipeline

Result run(const Ranks& ranks, const Job& job) {
    using namespace pipeline;
    return Session::run(ranks, job.strict, job.quiet, [&](Session& session) {
        Result result;
        if (job.inputs.empty() && job.metrics.empty()) {
            fail<UsageError>("no input is given.");
        }
        check_outputs(job);
        clock::Alignment::parse(job.align);
        session.phase("open");
        std::vector<Located> inputs = locate_inputs(session, job);
        check_times(job, inputs, session.world.any(session.findings.any(Severity::loss)));
        Destinations destinations(session.world, job, inputs);
        session.world.together([&] { result = Run(session, job, destinations).execute(std::move(inputs)); });
        return result;
    });
}

void request_stop() noexcept {
    parallel::request_stop();
}

std::string version() {
    return FROOM_VERSION;
}

} // namespace froom
