#pragma once

#include "analysis/diagnosis/diagnosis.hpp"
#include "analysis/survey.hpp"

namespace froom::analysis::diagnosing {

/// The calls that have a rule of their own.
enum class Call : std::uint8_t {
    other,
    init,
    finalize,
    wait,
    test,          ///< or anything else that returns at once
    probe,         ///< a blocking one
    buffered_send, ///< never waits for its receiver
    sendrecv,
    thread_barrier,
    parallel,
};

struct RegionFacts {
    RegionKind kind;
    Call call = Call::other;
    /// It communicates, or calls a GPU.
    bool may_wait = false;

    [[nodiscard]] bool communicates() const {
        return kind.runtime == Runtime::mpi || kind.activity == Activity::communication ||
               kind.activity == Activity::synchronisation;
    }
    [[nodiscard]] bool is_mpi() const { return kind.runtime == Runtime::mpi && kind.activity != Activity::annotation; }
    /// In the sense of the POP metrics.
    [[nodiscard]] bool is_useful() const {
        return !is_mpi() && (kind.activity == Activity::work || kind.activity == Activity::io);
    }
};

/// What the reader of a location knows of it.
struct Seat {
    LocationRole role{};
    std::uint32_t run = 0;
    std::uint32_t ranks_in_run = 0;
    std::uint32_t process = 0;
    /// Its process's first thread, if it has one.
    std::uint32_t master = undefined32;
    FROOM_FIELDS(role, run, ranks_in_run, process, master)

    [[nodiscard]] bool counts() const { return role != LocationRole::annotation && role != LocationRole::metrics; }
};

/// What every rank needs to know of the definitions.
class Setting {
public:
    /// Collective. `layout` and `kinds` are the root's.
    Setting(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds);

    [[nodiscard]] RegionFacts operator[](Ref<Region> region) const {
        return region.id < regions_.size() ? regions_[region.id] : RegionFacts();
    }
    [[nodiscard]] std::span<const RegionFacts> regions() const { return regions_; }
    [[nodiscard]] std::size_t region_count() const { return regions_.size(); }
    [[nodiscard]] bool carries_flows(Ref<Comm> comm) const { return comm.id < flows_.size() && flows_[comm.id] != 0; }
    /// Of one of this rank's locations.
    [[nodiscard]] const Seat& seat(Ref<Location> location) const { return seats_.at(location); }
    /// Of any location.
    [[nodiscard]] int reader(std::uint32_t location) const;
    /// Where a note goes whose position is `key`.
    [[nodiscard]] EventPlace place(std::uint32_t location, std::uint64_t key) const {
        return {location, reader(location), key};
    }

    parallel::World& world;
    Ticks rate;

private:
    std::vector<RegionFacts> regions_;
    std::vector<char> flows_;
    std::map<Ref<Location>, Seat> seats_;
    /// The first location of each stretch that one rank reads.
    std::vector<std::pair<std::uint32_t, int>> readers_;
};

} // namespace froom::analysis::diagnosing
