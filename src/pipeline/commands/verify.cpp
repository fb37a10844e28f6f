#include "froom/froom.hpp"

#include "analysis/soundness.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "pipeline/engine/open.hpp"
#include "pipeline/engine/provenance.hpp"

namespace froom {
namespace pipeline {
namespace {

Trace open_to_verify(Session& session, const std::string& archive) {
    const Job job{.inputs = {{.path = archive}}};
    try {
        const std::vector<Located> inputs = locate_inputs(session, job);
        if (!inputs.front().is_archive) {
            fail<UsageError>("{} is no OTF2 archive; verify takes an anchor file (*.otf2) or its folder.", archive);
        }
        if (inputs.size() > 1) {
            fail<UsageError>("{} stands for {} archives; name one of them, or merge them first.", archive,
                             inputs.size());
        }
        Trace trace = open_as_is(session, job, inputs.front()).trace;
        adopt_provenance(session.world, trace);
        return trace;
    } catch (const Damage& damage) {
        // Its remedy is an option of merge, which skips such an input.
        throw Error(damage.cause());
    }
}

} // namespace
} // namespace pipeline

Result verify(const Ranks& ranks, const std::string& archive, bool strict, bool quiet) {
    using namespace pipeline;
    return Session::run(ranks, strict, quiet, [&](Session& session) {
        Result result;
        session.phase("open");
        const Trace trace = open_to_verify(session, archive);
        session.phase("verify", own_bytes(trace));
        const analysis::Checked checked = analysis::check_soundness(session.context(), trace);
        session.publish();
        if (session.world.is_root()) {
            result.text = fmt::format("{} is {}: {}, {}, {}.\n", archive,
                                      session.published().any(Severity::warning) ? "whole, but odd" : "sound",
                                      counted(checked.locations, "location"), counted(checked.events, "event"),
                                      counted(checked.messages, "message"));
        }
        return result;
    });
}

} // namespace froom
