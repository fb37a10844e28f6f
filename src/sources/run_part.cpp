#include "sources/run_part.hpp"

#include <algorithm>
#include <set>

namespace froom::sources {
namespace {

class PartnerStage final : public Stage {
public:
    PartnerStage(const RunPart::Partners& partners, const std::string& label, EventSink& next, Findings& findings)
        : partners_(partners), label_(label), next_(next), findings_(findings) {}

    void put(Event& event) override {
        const bool is_mpi = (event.type >= EventType::MpiSend && event.type <= EventType::MpiCollectiveEnd) ||
                            event.type == EventType::NonBlockingCollectiveRequest ||
                            event.type == EventType::NonBlockingCollectiveComplete;
        if (!is_mpi || keeps(event)) {
            next_.put(event);
        }
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override {
        findings_.count(Severity::notice, label_, "messages with a rank whose file is not given, kept as plain calls",
                        absent_);
    }

private:
    bool keeps(Event& event) {
        if (!event.values.empty()) {
            const std::uint64_t call = event.values.back().bits;
            event.values.clear();
            if (call >= partners_.is_paired.size() || !partners_.is_paired[call]) {
                return false;
            }
        }
        if (event.type == EventType::MpiIsendComplete) {
            return dropped_sends_.erase(event[Field::request_id]) == 0;
        }
        const Ref<Comm> comm = event.ref<Comm>();
        if (!comm.defined() || comm.id < RunPart::first_comm) {
            return true;
        }
        const std::vector<std::uint32_t>& ranks = partners_.ranks.at(comm.id - RunPart::first_comm);
        std::uint64_t& peer = event.fields[event.spec().rank_slot];
        const auto found = std::lower_bound(ranks.begin(), ranks.end(), peer);
        peer = found != ranks.end() && *found == peer ? static_cast<std::uint64_t>(found - ranks.begin()) : undefined32;
        if (peer != undefined32 || event.has(Field::root)) {
            return true;
        }
        ++absent_;
        if (event.type == EventType::MpiIsend) {
            dropped_sends_.insert(event[Field::request_id]);
        } else if (event.type == EventType::MpiIrecv) {
            // Its request has been posted already.
            event = Event(EventType::MpiRequestCancelled, event.time, {event[Field::request_id]});
            return true;
        }
        return false;
    }

    const RunPart::Partners& partners_;
    const std::string& label_;
    EventSink& next_;
    Findings& findings_;
    std::set<std::uint64_t> dropped_sends_;
    std::uint64_t absent_ = 0;
};

} // namespace

std::shared_ptr<const EventSource> among_partners(std::shared_ptr<const EventSource> events, const RunPart& part,
                                                  const std::string& label) {
    return through(std::move(events), [partners = part.partners, label](EventSink& next, Findings& findings) {
        return std::make_unique<PartnerStage>(*partners, label, next, findings);
    });
}

} // namespace froom::sources
