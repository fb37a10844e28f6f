#include "froom/froom.hpp"

#include "model/error.hpp"
#include "parallel/stop.hpp"
#include "pipeline/commands/outputs.hpp"

namespace froom {

Result extract(const Ranks& ranks, const Job& job) {
    using namespace pipeline;
    const auto is_archive = [](const Output& output) {
        return output.kind == Output::Kind::archive || !output.steps.empty();
    };
    const Job plain{.inputs = job.inputs,
                    .outputs = job.outputs,
                    .timezone = job.timezone,
                    .sources = job.sources,
                    .salvage = job.salvage,
                    .sync = job.sync};
    return Session::run(ranks, job.strict, job.quiet, [&](Session& session) {
        Result result;
        if (job.inputs.size() != 1 || std::any_of(job.outputs.begin(), job.outputs.end(), is_archive)) {
            fail<UsageError>("extract takes one input, and writes data or reports without steps.");
        }
        check_outputs(plain);
        session.phase("open");
        const std::vector<Located> inputs = locate_inputs(session, plain);
        Destinations destinations(session.world, plain, inputs);
        session.world.together([&] {
            Account account;
            operators::SideFiles none;
            account.outputs = write_outputs(session, plain, open_as_is(session, plain, inputs), destinations, none);
            session.publish();
            parallel::ignore_stop_requests();
            result.incomplete = session.world.broadcast(session.published().any(Severity::loss));
            if (session.world.is_root()) {
                destinations.commit();
                result.text = closing_text(account, session);
            }
        });
        return result;
    });
}

} // namespace froom
