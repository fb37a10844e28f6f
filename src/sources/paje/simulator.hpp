#pragma once

#include "sources/paje/containers.hpp"

namespace froom::sources::paje {

/// Carries out the lines of a Pajé file. They need not be in the order of time.
class Simulator {
public:
    /// Throws UsageError for a time unit that does not exist.
    Simulator(const Request& request, logs::LogBuilder& log);

    /// Throws BadLine.
    void add(const Line& line);
    Trace finish();

private:
    struct Update {
        logs::TrackId track{};
        Ref<Metric> metric;
        Nanoseconds time = 0;
        std::uint64_t order = 0;
        double amount = 0;
        bool replaces = false;

        friend bool operator<(const Update& a, const Update& b) {
            return std::tie(a.track, a.metric, a.time, a.order) < std::tie(b.track, b.metric, b.time, b.order);
        }
    };

    /// One that was never defined is named as it is referred to.
    EntityType& type_of(std::string_view reference);
    EntityType& define_type(std::string_view alias, std::string_view name);
    std::string_view value_of(const Line& line);
    Nanoseconds time_of(const Line& line);
    void choose_time_unit();

    void destroy_container(const Line& line);
    void change_state(const Line& line);
    void add_event(const Line& line);
    void change_variable(const Line& line);
    void add_link_end(const Line& line);
    void add_extra_fields(const Line& line);
    void add_samples();

    const Request& request_;
    logs::LogBuilder& log_;
    Containers containers_;
    std::deque<EntityType> types_;
    Names<EntityType*> type_names_;
    /// The power of ten that turns the file's times into nanoseconds.
    std::optional<int> exponent_;
    io::ExternalSort<Update> updates_;
    std::uint64_t updates_made_ = 0;
};

} // namespace froom::sources::paje
