#pragma once

#include "sources/paraver/communication.hpp"
#include "sources/paraver/resources.hpp"

namespace froom::sources::paraver {

/// Follows the threads of a trace through its records, which come in the order of time.
class Converter {
public:
    Converter(logs::LogBuilder& log, const Header& header, Labels& labels, const std::string& label);

    /// Any line but the header. Throws BadLine, and then has taken nothing of it.
    void add(std::string_view line);
    /// Whether the records, with one more, reach the end that the header states.
    [[nodiscard]] bool is_complete_with(std::string_view line) const {
        return latest_ >= header_.duration || line.find(fmt::format(":{}:", header_.duration)) != std::string::npos;
    }
    Trace finish();

private:
    using Events = std::span<const std::pair<Type*, std::uint64_t>>;

    void split(std::string_view text);
    Nanoseconds time_at(std::size_t field);
    void add_state();
    void add_events();
    void add_old_collective();
    void add_message();

    void begin_moment(Thread& thread, Nanoseconds time);
    void end_moment(Thread& thread);
    void add_counters(Thread& thread);
    void change_phase(Thread& thread, Type& type, std::uint64_t value);
    void add_call(Thread& thread, Type& type, std::uint64_t value, Events details);
    std::optional<logs::OrderedTrack::Collective> collective_of(Thread& thread, OTF2_CollectiveOp op, Events details);
    void add_alone(Thread& thread, const Type& type, std::uint64_t value);

    logs::LogBuilder& log_;
    const Header& header_;
    Labels& labels_;
    Resources resources_;
    Communication communication_{log_};
    bool has_requests_ = labels_.has_requests();
    std::vector<std::uint64_t> fields_;
    std::vector<Ref<MetricMember>> members_;
    std::vector<Ref<MetricMember>> last_members_;
    Ref<Metric> last_metric_;
    std::optional<Nanoseconds> epoch_;
    std::uint64_t latest_ = 0;
    std::uint64_t latest_allowed_ = 0;
    std::uint64_t events_ = 0;
    std::uint64_t messages_ = 0;
    std::uint64_t plain_collectives_ = 0;
};

} // namespace froom::sources::paraver
