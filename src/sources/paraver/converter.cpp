#include "sources/paraver/converter.hpp"

#include "model/collective_ops.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"

namespace froom::sources::paraver {
namespace {

bool tells_of_collective(const Type& type) {
    return type.number >= sent_type && type.number <= communicator_type;
}

} // namespace

Converter::Converter(logs::LogBuilder& log, const Header& header, Labels& labels, const std::string& label)
    : log_(log), header_(header), labels_(labels), resources_(log, header, labels, label) {
    constexpr Wide hour = Wide{3600} * nanoseconds_per_second;
    constexpr Wide limit = Wide{1} << 61U;
    const Wide stated = header.duration == 0 ? limit : 2 * Wide{header.duration} * header.unit + hour;
    latest_allowed_ = static_cast<std::uint64_t>(std::min(stated, limit) / header.unit);
}

void Converter::add(std::string_view line) {
    line = trimmed(line);
    if (line.empty() || line[0] == '#') {
        return;
    }
    if (line.size() < 3 || line[1] != ':' || std::string_view("1234ci").find(line[0]) == std::string_view::npos) {
        throw BadLine{"it is no record of Paraver's"};
    }
    split(line.substr(2));
    switch (line[0]) {
    case '1':
        return add_state();
    case '2':
        return add_events();
    case '3':
        return add_message();
    case '4':
        return add_old_collective();
    case 'c':
        return resources_.define(fields_);
    default:
        return log_.count(Severity::notice, "inter-communicators, skipped");
    }
}

void Converter::split(std::string_view text) {
    fields_.clear();
    const char* const end = text.data() + text.size();
    for (const char* at = text.data();; ++at) {
        const bool is_negative = at != end && *at == '-';
        const char* const first = at += is_negative ? 1 : 0;
        std::uint64_t number = 0;
        for (unsigned digit = 0; at != end && (digit = static_cast<unsigned char>(*at - '0')) < 10; ++at) {
            number = number * 10 + digit;
        }
        constexpr std::string_view largest = "18446744073709551615";
        const std::string_view digits(first, static_cast<std::size_t>(at - first));
        if (digits.empty() || (at != end && *at != ':') ||
            (digits.size() >= largest.size() && (digits.size() > largest.size() || digits > largest))) {
            throw BadLine{"one of its fields is no whole number"};
        }
        fields_.push_back(is_negative ? 0 - number : number);
        if (at == end) {
            return;
        }
    }
}

Nanoseconds Converter::time_at(std::size_t field) {
    if (fields_[field] > latest_allowed_) {
        throw BadLine{"its time is far outside the duration that the header states"};
    }
    latest_ = std::max(latest_, fields_[field]);
    return static_cast<Nanoseconds>(fields_[field]) * header_.unit;
}

void Converter::add_state() {
    if (fields_.size() != 7 || fields_[5] < fields_[4]) {
        throw BadLine{"a state must have 8 fields, and must not end before it begins"};
    }
    const Nanoseconds begin = time_at(4);
    const Nanoseconds end = time_at(5);
    Thread& thread = resources_.thread(&fields_[1]);
    if (!thread.states) {
        thread.states = log_.tree.add(resources_.side_track(thread, "states"));
    }
    // Only a thread of a pool is ever idle.
    if (logs::Track& track = log_.tree[thread.calls.id()];
        fields_[6] == 0 && fields_[3] > 1 && track.type == OTF2_LOCATION_TYPE_CPU_THREAD) {
        track.role = LocationRole::worker;
    }
    log_.slice(*thread.states, labels_.state(fields_[6]), begin, end);
}

void Converter::add_events() {
    if (fields_.size() < 7 || fields_.size() % 2 == 0) {
        throw BadLine{"a record of events must end in pairs of a type and a value"};
    }
    const Nanoseconds time = time_at(4);
    Thread& thread = resources_.thread(&fields_[1]);
    begin_moment(thread, time);
    for (std::size_t at = 5; at < fields_.size(); at += 2) {
        thread.pending.emplace_back(&labels_.type(fields_[at]), fields_[at + 1]);
    }
}

/// The tools before Extrae had a record for what it tells in events.
void Converter::add_old_collective() {
    if (fields_.size() < 9) {
        throw BadLine{"a collective must have 10 fields or more"};
    }
    const Nanoseconds time = time_at(4);
    Thread& thread = resources_.thread(&fields_[1]);
    begin_moment(thread, time);
    thread.pending.emplace_back(&labels_.type(communicator_type), fields_[5]);
    thread.pending.emplace_back(&labels_.type(sent_type), fields_[6]);
    thread.pending.emplace_back(&labels_.type(received_type), fields_[7]);
    if (const Communicator* communicator = resources_.communicator(thread, fields_[5]);
        communicator != nullptr && fields_.size() > 9 && communicator->members.at(thread.task).rank == fields_[9]) {
        thread.pending.emplace_back(&labels_.type(is_root_type), 1);
    }
}

/// A message leaves at its logical time, when the program sends it, and arrives at its physical one.
void Converter::add_message() {
    using enum Communication::End::Kind;
    if (fields_.size() < 14) {
        throw BadLine{"a message must have 15 fields"};
    }
    const Nanoseconds sent = time_at(4);
    const Nanoseconds posted = time_at(10);
    const Nanoseconds arrived = time_at(11);
    const Thread& sender = resources_.thread(&fields_[1]);
    const Thread& receiver = resources_.thread(&fields_[7]);
    const bool is_flow =
        &sender != &receiver && sender.application == receiver.application && sender.task == receiver.task;
    const auto add_end = [&](const Thread& own, const Thread& other, Communication::End::Kind kind, Nanoseconds time) {
        const auto [comm, peer] = is_flow ? std::pair(Ref<Comm>(), static_cast<std::uint32_t>(other.calls.id()))
                                          : resources_.route(own, other);
        communication_.add(
            {time, messages_, fields_[12], own.calls.id(), static_cast<std::uint32_t>(fields_[13]), comm, peer, kind});
    };
    ++messages_;
    add_end(sender, receiver, send, sent);
    add_end(receiver, sender, receive, arrived);
    if (has_requests_ && !is_flow && posted < arrived) {
        add_end(receiver, sender, post, posted);
    }
}

void Converter::begin_moment(Thread& thread, Nanoseconds time) {
    constexpr std::size_t most_pending = 512;
    if (time != thread.moment || thread.pending.size() > most_pending) {
        end_moment(thread);
        thread.moment = time;
    }
}

/// Counters come before the Enter or Leave that they were read for. Other events belong to the call before them.
void Converter::end_moment(Thread& thread) {
    add_counters(thread);
    const auto is_call = [](const auto& event) { return event.first->use == Type::Use::call; };
    const auto end = thread.pending.end();
    auto call = std::find_if(thread.pending.begin(), end, is_call);
    for (auto event = thread.pending.begin(); event != end; ++event) {
        const auto [type, value] = *event;
        constexpr std::uint64_t clock_type = 40000050;
        if (type->number == clock_type && !epoch_ && value / 1'000'000'000'000'000'000 - 1 < 3) {
            epoch_ = static_cast<Nanoseconds>(value) - thread.moment;
        }
        if (type->use == Type::Use::phase) {
            change_phase(thread, *type, value);
        } else if (type->use == Type::Use::hidden) {
            log_.count(Severity::notice, "names of commands that the program ran, skipped");
        } else if (type->use == Type::Use::detail && call == end) {
            add_alone(thread, *type, value);
        }
    }
    for (auto first = thread.pending.begin(); call != end;) {
        const auto next = std::find_if(call + 1, end, is_call);
        add_call(thread, *call->first, call->second, Events(first, next));
        first = call = next;
    }
    thread.pending.clear();
}

void Converter::add_counters(Thread& thread) {
    constexpr std::size_t most_members = 255;
    const auto end_sample = [&] {
        if (!members_.empty()) {
            if (members_ != last_members_) {
                last_metric_ = log_.catalog.metric(last_members_ = members_);
            }
            thread.calls.sample(thread.moment, last_metric_);
            members_.clear();
        }
        ++events_;
    };
    ++events_;
    for (const auto& [type, value] : thread.pending) {
        if (type->use == Type::Use::counter) {
            if (type->last_event == events_ || members_.size() == most_members) {
                end_sample();
            }
            type->last_event = events_;
            members_.push_back(labels_.member(*type));
            log_.value(Value::of(static_cast<std::int64_t>(value)));
        }
    }
    end_sample();
}

void Converter::change_phase(Thread& thread, Type& type, std::uint64_t value) {
    auto row = thread.phases.find(type.number);
    if (row == thread.phases.end()) {
        row = thread.phases.try_emplace(type.number, log_, resources_.side_track(thread, type.label)).first;
    }
    if (row->second.depth() != 0) {
        row->second.leave(thread.moment, 1);
    }
    if (value != 0) {
        if (type.name_of(value) == nullptr) {
            log_.attribute(type.label, Value::of(value));
        }
        row->second.enter(thread.moment, {labels_.routine(type, value).region});
    }
}

void Converter::add_call(Thread& thread, Type& type, std::uint64_t value, Events details) {
    logs::OrderedTrack& calls = thread.calls;
    const Routine* routine = type.leaves(value) ? nullptr : &labels_.routine(type, value);
    // No call of MPI lies right within itself. The tools before Extrae end MPI_Reduce with its own value.
    if (routine != nullptr && type.is_mpi() && calls.depth() != 0 && calls.innermost()->region == routine->region) {
        routine = nullptr;
    }
    const auto collective =
        routine != nullptr && routine->collective ? collective_of(thread, *routine->collective, details) : std::nullopt;
    plain_collectives_ += routine != nullptr && type.number == 50000002 && !collective ? 1U : 0U;
    const auto for_each_detail = [&](const auto& visit) {
        ++events_;
        for (const auto& [detail, number] : details) {
            if (detail->use == Type::Use::detail && !(collective && tells_of_collective(*detail))) {
                visit(*detail, number, routine != nullptr && std::exchange(detail->last_event, events_) != events_);
            }
        }
    };
    if (routine != nullptr) {
        for_each_detail([&](Type& detail, std::uint64_t number, bool is_attribute) {
            if (is_attribute) {
                const AttributeValue attribute = labels_.attribute(detail, number);
                log_.attribute(attribute.attribute, attribute.value);
            }
        });
        calls.enter(thread.moment, {routine->region, type.number});
    }
    for_each_detail([&](const Type& detail, std::uint64_t number, bool is_attribute) {
        if (!is_attribute) {
            add_alone(thread, detail, number);
        }
    });
    if (routine == nullptr) {
        calls.leave(thread.moment, calls.depth_of(type.number));
    } else if (collective) {
        calls.begin_collective(thread.moment, *collective);
    }
}

std::optional<logs::OrderedTrack::Collective> Converter::collective_of(Thread& thread, OTF2_CollectiveOp op,
                                                                       Events details) {
    const auto value_of = [&](std::uint64_t type) {
        const auto found = std::find_if(details.begin(), details.end(),
                                        [&](const auto& event) { return event.first->number == type; });
        return found == details.end() ? std::nullopt : std::optional(found->second);
    };
    Communicator* communicator = resources_.communicator(thread, value_of(communicator_type).value_or(undefined64));
    if (communicator == nullptr || thread.calls.is_in_collective()) {
        return std::nullopt;
    }
    logs::OrderedTrack::Collective collective{op, communicator->id, undefined32, value_of(sent_type).value_or(0),
                                              value_of(received_type).value_or(0)};
    if (has_root(op)) {
        Communicator::Member& member = communicator->members.at(thread.task);
        collective.root = communication_.root_slot(communicator->id, member.rooted_collectives++);
        if (value_of(is_root_type).value_or(0) != 0) {
            communication_.set_root(collective.root, member.rank);
        }
    }
    return collective;
}

void Converter::add_alone(Thread& thread, const Type& type, std::uint64_t value) {
    if (const std::string* name = type.name_of(value)) {
        thread.calls.put(thread.moment, EventType::ParameterString,
                         {log_.catalog.parameter(type.label).id, log_.catalog.text(*name).id});
    } else {
        thread.calls.put(thread.moment, EventType::ParameterUnsignedInt,
                         {log_.catalog.parameter(type.label, OTF2_PARAMETER_TYPE_UINT64).id, value});
    }
}

Trace Converter::finish() {
    for (Thread& thread : resources_.threads) {
        end_moment(thread);
    }
    const Nanoseconds last = log_.empty() ? 0 : log_.last();
    for (Thread& thread : resources_.threads) {
        thread.calls.finish();
        for (auto& [type, row] : thread.phases) {
            if (row.depth() != 0) {
                row.leave(last, 1);
            }
            row.finish();
        }
    }
    log_.count(Severity::notice,
               "collectives kept as plain calls, since they do not block, lie within another or have no communicator",
               plain_collectives_);
    if (latest_ < header_.duration - header_.duration / 100) {
        const auto seconds = [&](std::uint64_t time) { return static_cast<double>(Wide{time} * header_.unit) * 1e-9; };
        log_.note(Severity::warning,
                  fmt::format("its records end at {}, but its header states {}; it may be cut short",
                              format_duration(seconds(latest_)), format_duration(seconds(header_.duration))));
    }
    const Ref<String> date = log_.catalog.text("Paraver trace made on " + header_.date);
    Trace trace = communication_.finish({.creator = "Paraver", .slice = "state"}, epoch_);
    trace.anchor.description = trace.definitions.strings[date];
    return trace;
}

} // namespace froom::sources::paraver
