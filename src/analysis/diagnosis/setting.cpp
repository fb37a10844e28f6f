#include "analysis/diagnosis/setting.hpp"

#include "model/text.hpp"

#include <re2/re2.h>

namespace froom::analysis::diagnosing {
namespace {

Call mpi_call_named(const std::string& name) {
    static const RE2 pattern(R"(p?mpi_([a-z]+(?:_[a-z]+)*))", RE2::Latin1);
    std::string verb;
    if (!RE2::PartialMatch(name, pattern, &verb)) {
        return Call::other;
    }
    const auto is = [&](std::initializer_list<std::string_view> verbs) {
        return std::find(verbs.begin(), verbs.end(), verb) != verbs.end();
    };
    return is({"init", "init_thread"})                                                   ? Call::init
           : is({"finalize"})                                                            ? Call::finalize
           : verb.starts_with("wait")                                                    ? Call::wait
           : verb.starts_with("test") || is({"iprobe", "improbe", "request_get_status"}) ? Call::test
           : is({"probe"})                                                               ? Call::probe
           : is({"bsend", "rsend", "ibsend", "irsend"})                                  ? Call::buffered_send
           : verb.starts_with("sendrecv")                                                ? Call::sendrecv
                                                                                         : Call::other;
}

Call call_of(const Region& region, RegionKind kind, std::string_view name) {
    if (kind.runtime == Runtime::mpi) {
        return mpi_call_named(lower_case(name));
    }
    if (kind.runtime != Runtime::openmp) {
        return Call::other;
    }
    const bool is_barrier = region.role == OTF2_REGION_ROLE_BARRIER ||
                            region.role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                            (kind.activity == Activity::synchronisation && name.find("barrier") != name.npos);
    return is_barrier ? Call::thread_barrier : region.role == OTF2_REGION_ROLE_PARALLEL ? Call::parallel : Call::other;
}

} // namespace

Setting::Setting(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds)
    : world(survey.world), rate(survey.trace.definitions.clock.rate) {
    const Definitions& definitions = survey.trace.definitions;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        const Region& region = definitions.regions.rows[id];
        const RegionKind kind = kinds[Ref<Region>(id)];
        RegionFacts facts{kind, call_of(region, kind, definitions.strings[region.name])};
        facts.may_wait = facts.communicates() || kind.runtime == Runtime::gpu_api;
        regions_.push_back(facts);
    }
    for (std::size_t id = 0; id < definitions.comms.size(); ++id) {
        flows_.push_back(froom::carries_flows(definitions, Ref<Comm>(id)) ? 1 : 0);
    }
    regions_ = world.broadcast(std::move(regions_));
    flows_ = world.broadcast(std::move(flows_));
    std::vector<std::uint32_t> masters(definitions.location_groups.size() + 1, undefined32);
    const auto master_of = [&](const Standing& standing) -> std::uint32_t& {
        return masters[std::min<std::size_t>(standing.process.id, masters.size() - 1)];
    };
    for (std::uint32_t id = 0; id < layout.locations.size(); ++id) {
        if (layout.locations[id].is_master && layout.locations[id].process.defined()) {
            master_of(layout.locations[id]) = id;
        }
    }
    seats_ = survey.by_stream([&](Ref<Location> location) {
        const Standing& standing = layout[location];
        return Seat{standing.role, standing.run, layout.runs.at(standing.run).ranks, standing.process.id,
                    master_of(standing)};
    });

    for (const Stream& stream : survey.trace.streams) {
        readers_.emplace_back(static_cast<std::uint32_t>(stream.location.id), world.rank());
    }
    readers_ = world.concatenate(std::move(readers_));
    std::sort(readers_.begin(), readers_.end());
    readers_.erase(std::unique(readers_.begin(), readers_.end(), [](auto a, auto b) { return a.second == b.second; }),
                   readers_.end());
    readers_ = world.broadcast(std::move(readers_));
}

int Setting::reader(std::uint32_t location) const {
    const auto after = std::partition_point(readers_.begin(), readers_.end(),
                                            [&](const auto& stretch) { return stretch.first <= location; });
    return after == readers_.begin() ? 0 : std::prev(after)->second;
}

} // namespace froom::analysis::diagnosing
