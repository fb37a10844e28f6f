#pragma once

#include "sources/chrome/pytorch.hpp"
#include "sources/chrome/threads.hpp"
#include "sources/log/log_builder.hpp"

namespace froom::sources::chrome {

/// Gives each record of a Chrome trace its meaning.
class Converter {
public:
    explicit Converter(logs::LogBuilder& log) : log_(log), threads_(log.tree) {}

    void add(const Record& record);
    /// A member of the outer object, other than the events.
    void add_member(std::string_view name, const json::Token& value);

    /// Whether there were records, and not one of them could be used.
    [[nodiscard]] bool skipped_all() const { return skipped_ && log_.empty(); }
    Trace finish();

private:
    void add_timed(const Record& record, Nanoseconds time);
    void add_metadata(const Record& record);
    void add_complete(const Record& record, Nanoseconds time);
    void add_begin_or_end(const Record& record, Nanoseconds time);
    void add_instant(const Record& record, Nanoseconds time, std::string_view kind);
    void add_counter(const Record& record, Nanoseconds time);
    void add_async(const Record& record, Nanoseconds time, logs::Edge::Kind kind);
    void add_flow(const Record& record, Nanoseconds time, logs::Edge::Kind kind);
    void add_bound_flow(const Record& record, Nanoseconds time);
    Ref<Region> region_for(const Record& record);
    std::uint32_t name_of(const Record& record);
    void add_arguments(const Record& record);
    void skip(std::string_view things);

    logs::LogBuilder& log_;
    Threads threads_;
    Pytorch pytorch_{log_};
    bool skipped_ = false;
    std::optional<Nanoseconds> epoch_;
    Ref<SystemTreeNode> host_;
    std::map<Ref<String>, Value> properties_;
};

} // namespace froom::sources::chrome
