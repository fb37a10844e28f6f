#include "sources/paje/paje_source.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sources/line_reader.hpp"
#include "sources/paje/containers.hpp"

namespace froom::sources {
namespace paje {
namespace {

using EdgeKind = logs::Edge::Kind;

template <class Number>
std::optional<Number> number_in(std::string_view text) {
    return whole_number<Number>(text.substr(text.starts_with('+') ? 1 : 0));
}

int exponent_of(const std::string& unit) {
    const std::map<std::string, int> exponents{{"ns", 0}, {"us", 3}, {"µs", 3}, {"ms", 6}, {"s", 9}};
    const auto found = exponents.find(lower_case(unit));
    if (found == exponents.end()) {
        fail<UsageError>("--time-unit takes ns, us, ms or s, not \"{}\".", unit);
    }
    return found->second;
}

std::uint64_t bytes_of(const Line& line) {
    for (std::size_t at = 0; at < line.fields.size(); ++at) {
        if (lower_case(line.layout->columns[at].name) == "size") {
            return static_cast<std::uint64_t>(std::max<std::int64_t>(parse_decimal(line.fields[at], 0).value_or(0), 0));
        }
    }
    return 0;
}

/// Carries out the lines of a Pajé file. They need not be in the order of time.
class Simulator {
public:
    /// Throws UsageError for a time unit that does not exist.
    Simulator(const Request& request, logs::LogBuilder& log) : request_(request), log_(log), containers_(log) {
        if (!request.options.time_unit.empty()) {
            exponent_ = exponent_of(request.options.time_unit);
        }
    }

    /// Throws BadLine.
    void add(const Line& line) {
        switch (line.layout->action) {
        case Action::define_type:
            define_type(line[Role::alias], line[Role::name]);
            break;
        case Action::define_value:
            type_of(line[Role::type]).values.add(line[Role::alias], line[Role::name], std::string(line[Role::name]));
            break;
        case Action::create_container:
            containers_.create(line[Role::alias], line[Role::name], type_of(line[Role::type]), line[Role::container]);
            break;
        case Action::destroy_container:
            destroy_container(line);
            break;
        case Action::set_state:
        case Action::push_state:
        case Action::pop_state:
        case Action::reset_state:
            change_state(line);
            break;
        case Action::new_event:
            add_event(line);
            break;
        case Action::set_variable:
        case Action::add_variable:
        case Action::sub_variable:
            change_variable(line);
            break;
        case Action::start_link:
        case Action::end_link:
            add_link_end(line);
            break;
        case Action::unknown:
            log_.count(Severity::warning, "lines of a kind that Pajé does not have, skipped");
        }
        log_.count(Severity::warning, "lines with more fields than their %EventDef, read without those",
                   line.has_surplus ? 1 : 0);
    }

    Trace finish() {
        add_samples();
        containers_.finish(request_.label);
        // A state that is set lasts until the next, so the last one is always open.
        return log_.finish({"Pajé", "state", "link", Severity::notice, false});
    }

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

    EntityType& define_type(std::string_view alias, std::string_view name) {
        EntityType& type = types_.emplace_back(EntityType{types_.size(), std::string(name)});
        type_names_.add(alias, name, &type);
        return type;
    }

    /// One that was never defined is named as it is referred to.
    EntityType& type_of(std::string_view reference) {
        if (EntityType* const* known = type_names_.find(reference)) {
            return **known;
        }
        log_.count(Severity::notice, "types that are used without a definition, named as they are used");
        return define_type("", reference);
    }

    std::string_view value_of(const Line& line) {
        const std::string* defined = type_of(line[Role::type]).values.find(line[Role::value]);
        return defined != nullptr ? *defined : line[Role::value];
    }

    void choose_time_unit() {
        const bool is_starpu = type_names_.find("Memory Node") != nullptr && type_names_.find("Worker") != nullptr;
        exponent_ = exponent_of(is_starpu ? "ms" : "s");
        log_.note(Severity::notice,
                  fmt::format("Pajé names no unit, so its times are taken as {}; --time-unit sets another",
                              is_starpu ? "milliseconds, which StarPU writes" : "seconds"));
    }

    Nanoseconds time_of(const Line& line) {
        if (!exponent_) {
            choose_time_unit();
        }
        const auto time = logs::parse_time(line[Role::time], *exponent_);
        if (!time) {
            throw BadLine{fmt::format("the time {} is {}", json_text(line[Role::time].substr(0, 40)),
                                      number_in<double>(line[Role::time]) ? "out of range; --time-unit may be needed"
                                                                          : "not a number with a decimal point")};
        }
        return *time;
    }

    void destroy_container(const Line& line) {
        const Nanoseconds time = time_of(line);
        log_.reach(time);
        for (const logs::TrackId track : Containers::destroy(containers_[line[Role::name]])) {
            log_.edge(
                {.key = logs::LogBuilder::key_of(track), .time = time, .track = track, .kind = EdgeKind::end_all});
        }
    }

    Ref<Region> region_of(std::string_view state, const EntityType& type) {
        return log_.catalog.region(state, type.name, [&](Region& region) {
            const std::string_view name = log_.catalog.definitions.strings[region.name];
            region.paradigm =
                name.starts_with("MPI_") || name.starts_with("PMPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER;
        });
    }

    void change_state(const Line& line) {
        const Action action = line.layout->action;
        const Nanoseconds time = time_of(line);
        const EntityType& type = type_of(line[Role::type]);
        const logs::TrackId track = containers_.state_track(containers_[line[Role::container]], type);
        logs::Edge edge{
            .key = logs::LogBuilder::key_of(track), .time = time, .track = track, .kind = EdgeKind::end_all};
        if (action == Action::set_state) {
            log_.edge(edge);
        }
        if (action == Action::set_state || action == Action::push_state) {
            edge.kind = EdgeKind::begin;
            edge.subject = region_of(value_of(line), type).id;
        } else if (action == Action::pop_state) {
            edge.kind = EdgeKind::end;
        }
        add_extra_fields(line);
        log_.edge(edge);
    }

    void add_event(const Line& line) {
        const Nanoseconds time = time_of(line);
        add_extra_fields(line);
        log_.instant(containers_.main_track(containers_[line[Role::container]]), time, type_of(line[Role::type]).name,
                     value_of(line));
    }

    void change_variable(const Line& line) {
        const Action action = line.layout->action;
        const Nanoseconds time = time_of(line);
        const auto amount = number_in<double>(line[Role::value]);
        if (!amount) {
            throw BadLine{fmt::format("the value {} is not a number with a decimal point",
                                      json_text(line[Role::value].substr(0, 40)))};
        }
        updates_.add({containers_.variable_track(containers_[line[Role::container]]),
                      log_.catalog.gauge(type_of(line[Role::type]).name, OTF2_METRIC_ABSOLUTE_NEXT), time,
                      updates_made_++, action == Action::sub_variable ? -*amount : *amount,
                      action == Action::set_variable});
    }

    void add_link_end(const Line& line) {
        const Nanoseconds time = time_of(line);
        const EntityType& type = type_of(line[Role::type]);
        log_.attribute("Type", type.name);
        log_.attribute("Value", value_of(line));
        add_extra_fields(line);
        // As in pajeng, a key holds within the container that the link is drawn in.
        const std::size_t within = line[Role::container].empty() ? 0 : containers_[line[Role::container]].id;
        log_.edge({.key = digest_of_bytes(fmt::format("{} {} {}", type.id, within, line[Role::key])),
                   .time = time,
                   .detail = bytes_of(line),
                   .track = containers_.main_track(containers_[line[Role::peer]]),
                   .kind = line.layout->action == Action::start_link ? EdgeKind::flow_start : EdgeKind::flow_end});
    }

    void add_extra_fields(const Line& line) {
        for (std::size_t at = 0; at < line.fields.size(); ++at) {
            const Layout::Column& column = line.layout->columns[at];
            const std::string_view field = line.fields[at];
            if (column.role != Role::extra) {
                continue;
            }
            if (const auto integer =
                    column.type == Layout::Type::integer ? number_in<std::int64_t>(field) : std::nullopt) {
                log_.attribute(column.name, Value::of(*integer));
            } else if (const auto real = column.type == Layout::Type::real ? number_in<double>(field) : std::nullopt) {
                log_.attribute(column.name, Value::of(*real));
            } else {
                log_.attribute(column.name, field);
            }
        }
    }

    void add_samples() {
        Update last;
        double value = 0;
        while (const auto update = updates_.next()) {
            const bool goes_on = !update->replaces && update->track == last.track && update->metric == last.metric;
            value = (goes_on ? value : 0) + update->amount;
            log_.value(Value::of(value));
            log_.sample(update->track, update->time, update->metric);
            last = *update;
        }
        updates_ = io::ExternalSort<Update>();
    }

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

} // namespace
} // namespace paje

Trace read_paje_trace(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    paje::Simulator simulator(request, log);
    paje::Header header;
    paje::Line line;
    try {
        LineReader lines(request.path, pass);
        while (const auto text = lines.next()) {
            try {
                if (header.read(*text, line)) {
                    simulator.add(line);
                }
            } catch (const paje::BadLine& bad) {
                log.survive_line(request.path, lines.number(), bad.cause);
            }
        }
    } catch (const Damage& damage) {
        log.survive(damage);
    }
    return simulator.finish();
}

} // namespace froom::sources
