#pragma once

#include "analysis/sync/sync.hpp"
#include "tables/producer.hpp"

#include <set>

namespace froom::tables {

/// A producer that hears of the operations and their partners.
class SyncProducer : public Producer, public analysis::SyncListener {
public:
    SyncProducer(const analysis::Survey& survey, const analysis::Communicators& communicators)
        : sync_(survey, communicators, *this) {}

    void begin(const Stream& stream) override { sync_.begin(stream); }
    void event(Event& event, const EventPlace& place) override {
        if (analysis::Sync::wants(event.type)) {
            sync_.add(event, {place, event.time, event.time, 0});
        }
    }
    void end(const EventPlace& /*place*/) override { sync_.end(); }
    void finish() override { sync_.finish(); }

private:
    analysis::Sync sync_;
};

inline bool is_message(const analysis::Operation& operation) {
    return operation.role == analysis::Role::send || operation.role == analysis::Role::receive;
}

/// Collective: the communicators that carry a log's flows, on every rank.
std::set<Ref<Comm>> flow_communicators(parallel::World& world, const Definitions& definitions);

/// Counts things by the location that they are about, on a rank that need not know its input.
class LocationFindings {
public:
    void count(Ref<Location> location, Severity severity, std::string_view text) {
        ++counts_[{location, severity, std::string(text)}];
    }
    /// Collective.
    void report(Context context, const Trace& trace);

private:
    std::map<std::tuple<Ref<Location>, Severity, std::string>, std::uint64_t> counts_;
};

/// Warns of the ends of messages that have no partner.
class LoneEnds : public LocationFindings {
public:
    /// One of the two is null. A matrix lacks only those that go to nobody.
    void add(const analysis::Operation* send, const analysis::Operation* receive, bool lists_messages);
};

} // namespace froom::tables
