#include "analysis/loops/call_log.hpp"

#include "model/activity.hpp"
#include "model/job_layout.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"

#include <cctype>

namespace froom::analysis::loops {
namespace logging {
namespace {

/// The names of records that stand in no call, as after a filter. They come first in a vocabulary.
enum Bare : std::uint32_t { bare_send, bare_receive, bare_isend, bare_irecv, bare_wait, bare_collective };
constexpr std::array<std::string_view, 6> bare_names{"MPI_Send",  "MPI_Recv", "MPI_Isend",
                                                     "MPI_Irecv", "MPI_Wait", "collective"};
/// Marks of open calls. That of a region which was asked for is its index in the log, above these.
enum Mark : std::uint64_t { left_out, library, first_region };
/// Beyond so many, requests are forgotten: their tracer does not record completions.
constexpr std::size_t most_requests = std::size_t{1} << 18U;

/// "mpi_comm_split_" and "PMPI_Comm_split" are MPI_Comm_split.
std::string c_spelling(std::string_view name) {
    std::string text = lower_case(name.substr(0, name.find_first_of("( ")));
    text.erase(0, text.starts_with("pmpi_") ? 1 : 0);
    text.erase(text.find_last_not_of('_') + 1);
    if (!text.starts_with("mpi_")) {
        return std::string(name);
    }
    text[4] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[4])));
    return "MPI_" + text.substr(4);
}

CallName::Sort sort_of(std::string_view name) {
    using enum CallName::Sort;
    const auto is_one_of = [&](std::initializer_list<std::string_view> list) {
        return std::find(list.begin(), list.end(), name) != list.end();
    };
    if (is_one_of({"MPI_Test", "MPI_Testall", "MPI_Testany", "MPI_Testsome", "MPI_Waitsome", "MPI_Iprobe",
                   "MPI_Improbe", "MPI_Request_get_status"})) {
        return polls;
    }
    if (is_one_of({"MPI_Wait", "MPI_Waitall", "MPI_Waitany"})) {
        return waits;
    }
    return is_one_of({"MPI_Isend", "MPI_Issend", "MPI_Ibsend", "MPI_Irsend", "MPI_Irecv", "MPI_Start", "MPI_Startall"})
               ? posts
               : other;
}

std::optional<Bare> bare_name_of(EventType type) {
    using enum EventType;
    switch (type) {
    case MpiSend:
        return bare_send;
    case MpiRecv:
    case MpiProbe:
    case MpiMrecv:
        return bare_receive;
    case MpiIsend:
        return bare_isend;
    case MpiIrecvRequest:
    case MpiImrecvRequest:
        return bare_irecv;
    case MpiIsendComplete:
    case MpiIrecv:
    case MpiImrecv:
    case MpiRequestCancelled:
    case NonBlockingCollectiveComplete:
        return bare_wait;
    case MpiCollectiveEnd:
    case NonBlockingCollectiveRequest:
        return bare_collective;
    default:
        return std::nullopt;
    }
}

/// Takes what the event says of a receive or a collective operation.
void describe(LoggedCall& call, const Event& event) {
    const auto narrow = [&](Field field) { return static_cast<std::uint32_t>(event[field]); };
    if (event.has(Field::communicator)) {
        call.comm = narrow(Field::communicator);
    }
    if (event.has(Field::sender)) {
        call.from = narrow(Field::sender);
        call.receive_tag = narrow(Field::msg_tag);
    }
    if (event.has(Field::msg_length)) {
        call.received = event[Field::msg_length];
    }
    if (event.has(Field::collective_op)) {
        call.op = static_cast<OTF2_CollectiveOp>(event[Field::collective_op]);
        call.to = narrow(Field::root);
        call.sent = event[Field::size_sent];
        call.received = event[Field::size_received];
    }
}

std::uint32_t saturated(std::uint64_t number) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(number, undefined32));
}

} // namespace
} // namespace logging

Vocabulary::Vocabulary(const Definitions& definitions, const std::vector<std::string>& globs, Findings& findings) {
    std::map<std::string, std::uint32_t> ids;
    const auto id_of = [&](const std::string& text, CallName::Sort sort) {
        const auto [known, is_new] = ids.try_emplace(text, names.size());
        if (is_new) {
            names.push_back({text, sort});
        }
        return known->second;
    };
    for (const std::string_view name : logging::bare_names) {
        id_of(std::string(name), logging::sort_of(name));
    }
    const RegionKinds kinds(definitions);
    Globs asked(globs);
    bool has_mpi_paradigm = false;
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        const RegionKind kind = kinds[Ref<Region>(id)];
        const std::string_view name = definitions.strings[definitions.regions.rows[id].name];
        const bool is_asked = asked.match(name);
        has_mpi_paradigm = has_mpi_paradigm || definitions.regions.rows[id].paradigm == OTF2_PARADIGM_MPI;
        is_eztrace = is_eztrace || name == "Working" || name.starts_with("EZTrace");
        if ((kind.runtime == Runtime::mpi || kind.runtime == Runtime::ccl) && kind.activity != Activity::annotation) {
            const std::string text = logging::c_spelling(name);
            name_of_region.push_back(id_of(text, logging::sort_of(text)));
        } else {
            const bool is_step = kind.construct == Construct::step;
            const std::string text(is_step ? name.substr(0, name.find('#')) : name);
            name_of_region.push_back(is_asked || is_step ? id_of(text, CallName::Sort::region) : undefined32);
        }
    }
    is_eztrace = is_eztrace && !has_mpi_paradigm;
    asked.warn_of_unmatched(findings, "--regions", "region");
    for (std::size_t id = 0; id < definitions.comms.size(); ++id) {
        is_flow.push_back(carries_flows(definitions, Ref<Comm>(id)) ? 1 : 0);
    }
}

CallLogger::CallLogger(const Survey& survey, const Vocabulary& vocabulary, io::ScratchArray<LoggedCall>& store,
                       std::function<bool(Ref<Location>)> wanted)
    : StackObserver(survey), vocabulary_(vocabulary), wanted_(std::move(wanted)), log_{.store = &store},
      longest_spin_(survey.trace.definitions.clock.rate / 200'000) {}

void CallLogger::begin(const Stream& stream) {
    is_wanted_ = wanted_(stream.location);
    log_ = {stream.location, log_.store, log_.store->size()};
    gap_position_ = 0;
    posts_since_wait_ = 0;
    polls_.clear();
    requests_.clear();
    messages_.clear();
}

void CallLogger::run(std::span<const RegionEvent> run, const EventPlace& place) {
    if (log_.span.empty()) {
        latest_edge_ = log_.span.first = run.front().time;
    }
    log_.span.last = run.back().time;
    const std::span ids = vocabulary_.name_of_region;
    skim(
        run, place,
        [ids](const RegionEvent& event, const OpenCall& /*innermost*/, Ticks /*elapsed*/, std::uint64_t& mark) {
            mark = logging::left_out;
            return event.region < ids.size() && ids[event.region] == undefined32;
        },
        [this](std::span<const RegionEvent> one, const EventPlace& at) {
            position_ = at.position;
            StackObserver::run(one, at);
        });
    position_ = place.position + run.size() - 1;
}

void CallLogger::event(Event& event, const EventPlace& place) {
    if (log_.span.empty()) {
        latest_edge_ = log_.span.first = event.time;
    }
    log_.span.last = event.time;
    position_ = place.position;
    StackObserver::event(event, place);
    if (current_ && event.has(Field::win)) {
        current_->is_one_sided = true;
    }
    const auto bare = logging::bare_name_of(event.type);
    const std::size_t comm = event.ref<Comm>().id;
    if (!bare || (comm < vocabulary_.is_flow.size() && vocabulary_.is_flow[comm] != 0)) {
        return;
    }
    if (current_) {
        record(event);
    } else {
        start(*bare, event.time);
        record(event);
        finish(event.time);
    }
}

void CallLogger::end(const EventPlace& place) {
    StackObserver::end(place);
    if (log_.size != 0) {
        log_.set(log_.size, {.entered = log_.span.last,
                             .left = log_.span.last,
                             .gap = log_.span.last - latest_edge_,
                             .position = place.position});
        logs.push_back(log_);
    }
}

void CallLogger::opened(OpenCall& call) {
    const auto& ids = vocabulary_.name_of_region;
    call.mark = logging::left_out;
    if (current_ || call.resumed || call.region.id >= ids.size() || ids[call.region.id] == undefined32) {
        return;
    }
    const std::uint32_t name = ids[call.region.id];
    start(name, call.start);
    call.mark = logging::library;
    if (vocabulary_.names[name].sort == CallName::Sort::region) {
        call.mark = logging::first_region + index_;
        finish(call.start);
        ++open_regions_;
    }
}

void CallLogger::closed(const OpenCall& call, Ticks end, Ending /*ending*/) {
    if (call.mark == logging::library) {
        finish(end);
    } else if (call.mark >= logging::first_region) {
        LoggedCall region = log_[call.mark - logging::first_region];
        region.left = latest_edge_ = end;
        gap_position_ = position_ + 1;
        log_.set(call.mark - logging::first_region, region);
        --open_regions_;
    }
}

void CallLogger::start(std::uint32_t name, Ticks time) {
    const CallName::Sort sort = vocabulary_.names[name].sort;
    const Ticks gap = time - latest_edge_;
    if (sort != CallName::Sort::polls) {
        polls_.clear();
    } else if (const auto earlier =
                   std::find_if(polls_.begin(), polls_.end(), [&](const auto& poll) { return poll.first == name; });
               earlier != polls_.end()) {
        current_ = log_[index_ = earlier->second];
        current_->repeats = logging::saturated(std::uint64_t{current_->repeats} + 1);
        current_->work += gap > longest_spin_ ? gap : 0;
        return;
    } else {
        polls_.emplace_back(name, log_.size);
    }
    const std::size_t open = open_regions_ + (log_.has_completions ? requests_.size() : posts_since_wait_);
    current_ = {.entered = time, .gap = gap, .position = position_, .name = name};
    current_->open = static_cast<std::uint16_t>(std::min<std::size_t>(open, UINT16_MAX));
    current_->gap_events = logging::saturated(position_ - std::min(gap_position_, position_));
    index_ = log_.size++;
    posts_since_wait_ = sort == CallName::Sort::waits || sort == CallName::Sort::polls ? 0 : posts_since_wait_;
}

void CallLogger::finish(Ticks time) {
    current_->left = latest_edge_ = time;
    gap_position_ = position_ + 1;
    log_.set(index_, *current_);
    current_.reset();
}

LoggedCall& CallLogger::room_for(bool sends, bool receives, const Event& event) {
    const LoggedCall& call = *current_;
    const bool is_other_half = sends != receives && !call.is_collective && !call.is_request &&
                               !(sends ? call.sends : call.receives) && event.ref<Comm>().id == call.comm &&
                               !event.has(Field::request_id);
    if (call.communicates() && !is_other_half) {
        const std::uint32_t name = call.name;
        finish(event.time);
        polls_.clear();
        start(name, event.time);
        current_->repeats = 0;
    }
    current_->sends = current_->sends || sends;
    current_->receives = current_->receives || receives;
    current_->is_collective = !sends && !receives;
    return *current_;
}

void CallLogger::post(std::uint64_t key, std::unordered_map<std::uint64_t, std::uint64_t>& open) {
    if (open.size() == logging::most_requests) {
        open.clear();
    }
    open[key] = index_;
    current_->is_request = true;
    ++posts_since_wait_;
}

void CallLogger::complete(const Event& event, std::uint64_t key,
                          std::unordered_map<std::uint64_t, std::uint64_t>& open) {
    log_.has_completions = true;
    const auto found = open.find(key);
    if (found == open.end()) {
        return;
    }
    const std::uint64_t index = found->second;
    open.erase(found);
    LoggedCall posted = index == index_ ? *current_ : log_[index];
    logging::describe(posted, event);
    posted.completion = logging::saturated(std::max(index_, index) - index);
    posted.is_cancelled = event.type == EventType::MpiRequestCancelled;
    if (index == index_) {
        current_ = posted;
    } else {
        log_.set(index, posted);
    }
}

void CallLogger::record(const Event& event) {
    using enum EventType;
    const EventType type = event.type;
    if (type == MpiSend || type == MpiIsend) {
        LoggedCall& call = room_for(true, false, event);
        call.comm = event.ref<Comm>().id;
        call.to = static_cast<std::uint32_t>(event[Field::receiver]);
        call.send_tag = static_cast<std::uint32_t>(event[Field::msg_tag]);
        call.sent = event[Field::msg_length];
    } else if (type == MpiRecv || type == MpiIrecvRequest) {
        logging::describe(room_for(false, true, event), event);
    } else if (type == MpiCollectiveEnd || type == NonBlockingCollectiveRequest) {
        logging::describe(room_for(false, false, event), event);
    } else if (type == MpiProbe) {
        if (event[Field::message_id] != undefined64) { // it takes the message, as the post of a receive does
            logging::describe(room_for(false, true, event), event);
            post(event[Field::message_id], messages_);
        }
    } else if (type == MpiMrecv) {
        complete(event, event[Field::message_id], messages_);
    } else if (type == MpiImrecvRequest) {
        if (const auto message = messages_.extract(event[Field::message_id])) {
            requests_[event[Field::request_id]] = message.mapped();
        }
    } else {
        complete(event, event[Field::request_id], requests_);
    }
    if (type == MpiIsend || type == MpiIrecvRequest || type == NonBlockingCollectiveRequest) {
        post(event[Field::request_id], requests_);
    }
}

} // namespace froom::analysis::loops
