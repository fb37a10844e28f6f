#include "analysis/diagnosis/first_reading.hpp"

#include "analysis/diagnosis/device_waits.hpp"

namespace froom::analysis::diagnosing {
namespace {

bool starts_request(EventType type) {
    return type == EventType::MpiIsend || type == EventType::MpiIrecvRequest ||
           type == EventType::NonBlockingCollectiveRequest;
}

bool completes_request(EventType type) {
    return type == EventType::MpiIsendComplete || type == EventType::MpiIrecv ||
           type == EventType::NonBlockingCollectiveComplete;
}

Stance stance_of(EventType type, RegionFacts region) {
    const bool sends = type == EventType::MpiSend || type == EventType::MpiIsend;
    if (sends && (region.call == Call::buffered_send || region.call == Call::sendrecv)) {
        return Stance::buffered;
    }
    const bool blocks = region.communicates() && region.call != Call::test && !starts_request(type) &&
                        type != EventType::MpiRequestTest && type != EventType::MpiImrecvRequest;
    return blocks ? Stance::waits : Stance::never;
}

} // namespace

void FirstReading::begin(const Stream& stream) {
    seat_ = setting_.seat(stream.location);
    facts_ = {.location = stream.location, .first_call = calls.size()};
    state_ = {};
    sync_.begin(stream);
}

void FirstReading::event(Event& event, const EventPlace& place) {
    if (!seat_.counts()) {
        return;
    }
    facts_.span.include(event.time);
    StackObserver::event(event, place);
    if (Sync::wants(event.type)) {
        feed(event, place);
    }
}

void FirstReading::run(std::span<const RegionEvent> run, const EventPlace& place) {
    if (!seat_.counts()) {
        return;
    }
    facts_.span.include({run.front().time, run.back().time});
    std::size_t done = 0;
    for (; done < run.size() && watches_all(); ++done) {
        StackObserver::run(run.subspan(done, 1), place.at(place.position + done));
    }
    skim(run.subspan(done), place.at(place.position + done),
         [regions = setting_.regions()](const RegionEvent& event, const OpenCall& innermost, Ticks /*elapsed*/,
                                        std::uint64_t& /*mark*/) {
             return (innermost.mark & (time_counts | event.leaves() * end_counts)) == 0 &&
                    event.region < regions.size() && !regions[event.region].may_wait;
         });
}

void FirstReading::end(const EventPlace& place) {
    StackObserver::end(place);
    sync_.end();
    facts_.outside_mpi = outside_mpi(facts_.span.last);
    facts_.end_call = calls.size();
    facts_.lacks_completions =
        hides_messages(Call::wait) || (state_.has_silent_sendrecv && hides_messages(Call::sendrecv));
    locations.push_back(facts_);
}

Ticks FirstReading::outside_mpi(Ticks time) const {
    const Ticks begin = facts_.span.empty() ? time : facts_.span.first + state_.in_mpi;
    return time - std::min(time, begin);
}

/// Whether the tracer has never yet recorded what such a call receives.
bool FirstReading::hides_messages(Call call) const {
    return call == Call::wait ? state_.has_posted && !state_.has_completed
                              : call == Call::sendrecv && !state_.has_sendrecv && seat_.ranks_in_run > 1;
}

void FirstReading::feed(const Event& event, const EventPlace& place) {
    using enum EventType;
    stack.account(*this);
    const OpenCall& call = stack.innermost();
    const RegionFacts region = setting_[call.region];
    const Stance stance = stance_of(event.type, region);
    End end{place, event.time, region.communicates() ? call.start : event.time,
            Mark{stance, outside_mpi(event.time)}.packed()};
    switch (event.type) {
    case ThreadFork:
        state_.forked = event.time;
        return sync_.add(event, end);
    case ThreadTeamBegin:
        facts_.in_team = true;
        end.entered = stack.depth() == 0 ? state_.idle_since : event.time;
        end.entered = state_.forked == undefined64 ? end.entered : std::exchange(state_.forked, undefined64);
        return sync_.add(event, end);
    case MpiCollectiveBegin:
    case MpiCollectiveEnd:
        return feed_collective(event, end);
    case ThreadJoin:
    case ThreadTeamEnd:
    case RmaCollectiveBegin:
    case RmaCollectiveEnd:
        return sync_.add(event, end);
    default:
        break;
    }
    if ((event.type == MpiSend || event.type == MpiRecv) && setting_.carries_flows(event.ref<Comm>())) {
        return sync_.add(event, end_of_flow(event, place));
    }
    state_.has_posted = state_.has_posted || starts_request(event.type);
    state_.has_completed = state_.has_completed || completes_request(event.type);
    state_.has_sendrecv = state_.has_sendrecv || region.call == Call::sendrecv;
    if (event.type == MpiRecv && state_.probe) {
        sync_.add({MpiProbe,
                   state_.probe->time,
                   {event[Field::sender], event.ref<Comm>().id, event[Field::msg_tag], undefined64}},
                  *state_.probe);
    }
    state_.probe = event.type == MpiSend || event.type == MpiIsend ? state_.probe : std::nullopt;
    if (stance == Stance::waits) {
        remember_call(end, false);
    }
    sync_.add(event, end);
}

/// A flow may point at any slice. One is waited for only by a location that was idle until then, by a call that
/// communicates, or by a call that ends with it, as those of --connect do.
End FirstReading::end_of_flow(const Event& event, const EventPlace& place) {
    const OpenCall& call = stack.innermost();
    End end{place, event.time, event.time, Mark{Stance::buffered, seat_.process}.packed()};
    if (event.type == EventType::MpiSend) {
        return end;
    }
    const bool starts_work = stack.depth() == 0 || (stack.depth() == 1 && call.start == event.time);
    if (seat_.role == LocationRole::stream || (starts_work && seat_.role != LocationRole::thread)) {
        state_.has_launch = true;
        return {place, event.time, state_.idle_since, Mark{Stance::idle, seat_.process}.packed()};
    }
    if (stack.depth() != 0) {
        end = {place, event.time, call.start, Mark{Stance::waits, seat_.process}.packed()};
        remember_call(end, !setting_[call.region].communicates());
    }
    return end;
}

void FirstReading::feed_collective(const Event& event, End end) {
    const bool by_library = setting_[stack.innermost().region].kind.runtime == Runtime::ccl;
    const bool ends = event.type == EventType::MpiCollectiveEnd;
    end.mark = Mark{by_library ? Stance::for_master : Stance::waits,
                    ends ? std::exchange(state_.unexplained, 0) : Mark::of(end).amount}
                   .packed();
    if (ends && by_library && (event[Field::size_sent] | event[Field::size_received]) == 0) {
        // A profile that gives no sizes does not mean that there was no payload.
        const Event sized{
            event.type, event.time, {event[Field::collective_op], event.ref<Comm>().id, event[Field::root], 1, 1}};
        return sync_.add(sized, end);
    }
    sync_.add(event, end);
}

void FirstReading::remember_call(const End& end, bool is_flow) {
    const bool is_known = !unfinished_.empty() && unfinished_.back().depth == stack.depth() &&
                          unfinished_.back().index + 1 == calls.size();
    if (!is_known) {
        unfinished_.push_back(
            {stack.depth(), calls.size(), {end.place.position, end.entered, 0, Mark::of(end).amount}, is_flow});
        calls.push_back(unfinished_.back().call);
    }
    unfinished_.back().call.left = end.time;
}

void FirstReading::close(const OpenCall& call, Ticks time, Ending ending) {
    if (stack.depth() == 1 && state_.drives_gpu && state_.idle_since != 0 && !facts_.in_team) {
        devices_.add_pause(seat_, call.enter.location, {state_.idle_since, call.start});
    }
    facts_.has_calls = true;
    state_.idle_since = stack.depth() == 1 && seat_.role != LocationRole::stream ? time : state_.idle_since;
    bool has_events = false;
    for (; !unfinished_.empty() && unfinished_.back().depth == stack.depth(); unfinished_.pop_back()) {
        const Unfinished& open = unfinished_.back();
        const auto [position, entered, latest, outside] = open.call;
        calls.set(open.index, {position, entered, open.is_flow && latest != time ? entered : time, outside});
        has_events = true;
    }
    const RegionFacts region = setting_[call.region];
    const End enter{call.enter, call.start, call.start, Mark{Stance::waits, outside_mpi(time)}.packed()};
    const End leave{call.enter, time, call.start, enter.mark};
    const bool is_last =
        calls.size() == facts_.first_call || calls.get(calls.size() - 1).position < call.enter.position;
    if (region.call == Call::init && !facts_.init_enter.reached()) {
        facts_.init_enter = {call.start, outside_mpi(time)};
        facts_.init_leave = {time, outside_mpi(time)};
    } else if (region.call == Call::finalize) {
        facts_.finalize_enter = {call.start, outside_mpi(time)};
        sync_.add_finalize(seat_.run, enter, leave);
    } else if (region.call == Call::thread_barrier && ending == Ending::left) {
        sync_.add_thread_barrier(enter, leave);
    } else if (region.call == Call::probe && !has_events && is_last && !state_.probe) {
        state_.probe = leave;
        calls.push_back({call.enter.position, call.start, time, outside_mpi(time)});
    } else if (!has_events && is_last && hides_messages(region.call)) {
        state_.has_silent_sendrecv = state_.has_silent_sendrecv || region.call == Call::sendrecv;
        state_.unexplained += time - std::min(time, call.start);
        calls.push_back({call.enter.position, call.start, time, undefined64});
    } else if (seat_.role == LocationRole::stream && region.kind.keeps_device_busy()) {
        devices_.add_on_stream(seat_, call.enter.location, {call.start, time}, std::exchange(state_.idle_since, time),
                               std::exchange(state_.has_launch, false));
    } else if (seat_.role != LocationRole::stream && region.kind.runtime == Runtime::gpu_api) {
        state_.drives_gpu = true;
        devices_.add_on_host(seat_, call.enter.location, region.kind, {call.start, time});
    }
}

} // namespace froom::analysis::diagnosing
