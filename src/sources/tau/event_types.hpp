#pragma once

#include "sources/log/log_builder.hpp"

namespace froom::sources::tau {

/// A line of an .edf file.
struct Definition {
    enum class Kind : std::uint8_t {
        timer,
        trigger,  ///< a user event, whose value comes between two zeros
        counter,  ///< a running total, such as PAPI's
        metadata, ///< a trigger named "KEY | VALUE"
        send,
        receive,
        bookkeeping,
        other,
    };

    Kind kind = Kind::other;
    std::string group;
    std::string name;
    /// For a timer that is a blocking collective of MPI.
    std::optional<OTF2_CollectiveOp> collective;
    /// These are defined at their first use, so that what is only in the .edf stays out of the output.
    Ref<Region> region;
    Ref<Metric> metric;

    [[nodiscard]] bool is_mpi() const { return name.starts_with("MPI_"); }
};

/// What the ids of a trace's records stand for.
class EventTypes {
public:
    EventTypes(const std::string& path, logs::LogBuilder& log, Pass& pass);

    /// Null if the file does not define it.
    Definition* find(std::int32_t id) {
        const auto found = definitions_.find(id);
        return found == definitions_.end() ? nullptr : &found->second;
    }
    Ref<Region> region(Definition& timer) { return timer.region.defined() ? timer.region : define_region(timer); }
    Ref<Metric> metric(Definition& trigger);

    /// Whether the program calls anything that makes a communicator. TAU records none.
    [[nodiscard]] bool makes_communicators() const { return makes_communicators_; }

private:
    bool add(std::string_view line);
    Ref<Region> define_region(Definition& timer);

    logs::Catalog& catalog_;
    std::unordered_map<std::int32_t, Definition> definitions_;
    bool makes_communicators_ = false;
};

/// Whether a file's first bytes are those of an .edf.
bool begins_with_event_types(std::string_view head);

} // namespace froom::sources::tau
