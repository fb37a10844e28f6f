#include "tables/pairing.hpp"

#include "model/job_layout.hpp"

namespace froom::tables {

std::set<Ref<Comm>> flow_communicators(parallel::World& world, const Definitions& definitions) {
    std::vector<Ref<Comm>> found;
    for (Ref<Comm> comm(0); comm.id < definitions.comms.size(); ++comm.id) {
        if (carries_flows(definitions, comm)) {
            found.push_back(comm);
        }
    }
    found = world.broadcast(std::move(found));
    return {found.begin(), found.end()};
}

void LocationFindings::report(Context context, const Trace& trace) {
    for (const auto& part : context.world.gather(std::exchange(counts_, {}))) {
        for (const auto& [topic, amount] : part) {
            const auto& [location, severity, text] = topic;
            context.findings.count(severity, trace.labels.at(index_of(trace.definitions.locations[location].input)),
                                   text, amount);
        }
    }
}

void LoneEnds::add(const analysis::Operation* send, const analysis::Operation* receive, bool lists_messages) {
    if (send != nullptr && send->peer == undefined32) {
        count(send->post.place.on(), Severity::warning, "sends to no location, left out");
    } else if (lists_messages && send != nullptr) {
        count(send->post.place.on(), Severity::warning, "sends without a receive, left out of the messages");
    } else if (lists_messages) {
        count(receive->named().place.on(), Severity::warning, "receives without a send, left out of the messages");
    }
}

} // namespace froom::tables
