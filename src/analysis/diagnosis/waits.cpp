#include "analysis/diagnosis/waits.hpp"

#include "analysis/sync/awaiting.hpp"

namespace froom::analysis::diagnosing {
namespace {

WaitKind wait_kind_of(const Operation& part) {
    switch (pattern_of(part)) {
    case Pattern::barrier:
        return part.role == Role::finalize         ? WaitKind::finalize
               : part.role == Role::thread_barrier ? WaitKind::thread_barrier
                                                   : WaitKind::barrier;
    case Pattern::one_to_all:
        return WaitKind::late_broadcast;
    case Pattern::all_to_one:
        return WaitKind::early_reduce;
    case Pattern::prefix:
        return WaitKind::early_scan;
    default:
        return WaitKind::all_to_all;
    }
}

bool holds_everyone(const Operation& part) {
    const Pattern pattern = pattern_of(part);
    return (pattern == Pattern::barrier || pattern == Pattern::all_to_all) && !part.has_request && part.side == 0;
}

/// The thread whose work decides when this part begins.
std::uint32_t driver_of(const Operation& part) {
    return Mark::of(part.post).stance == Stance::for_master ? part.member : part.post.place.location;
}

/// Without completions, the last to arrive may only have waited for somebody else. Then the culprit is the one that
/// would have been last without such waiting.
const Operation* culprit_among(std::span<const Operation> parts) {
    const auto unexplained = [](const Operation& part) { return part.completes() ? Mark::of(part.done).amount : 0; };
    if (parts.front().role != Role::collective || !std::all_of(parts.begin(), parts.end(), holds_everyone) ||
        std::all_of(parts.begin(), parts.end(), [&](const Operation& part) { return unexplained(part) == 0; })) {
        return nullptr;
    }
    return &*std::max_element(parts.begin(), parts.end(), [&](const Operation& a, const Operation& b) {
        return a.post.time + unexplained(b) < b.post.time + unexplained(a);
    });
}

std::uint32_t lead_in(const End& begin) {
    return begin.time - begin.entered < undefined32 ? static_cast<std::uint32_t>(begin.time - begin.entered) : 0;
}

Replay::Edge edge_of(const End& cause, Ticks time, const End& waiter, const End& waiter_amount) {
    return {time,
            waiter.entered,
            Mark::of(cause).amount,
            Mark::of(waiter_amount).amount,
            cause.place.location,
            waiter.place.location};
}

} // namespace

bool WaitFinder::operation(const Operation& operation) {
    counts.one_sided += operation.role == Role::rma_collective ? 1 : 0;
    return operation.role != Role::rma_collective;
}

void WaitFinder::claim(const End& waiter, WaitKind kind, const End& cause, Ticks until, Ref<Comm> comm) {
    if (Mark::of(waiter).stance == Stance::waits && until > waiter.entered) {
        claims_.add({waiter.place, until, Mark::of(cause).amount, cause.place.location, comm, kind});
    }
}

void WaitFinder::claim_unknown(const End& waiter) {
    if (Mark::of(waiter).stance == Stance::waits) {
        claims_.add({waiter.place});
    }
}

void WaitFinder::message(const Operation* send, const Operation* receive, const Operation* probe) {
    const Operation& any = send != nullptr ? *send : *receive;
    if (send == nullptr || receive == nullptr) {
        if (any.peer != undefined32 && !setting_.carries_flows(any.comm)) {
            ++counts.unmatched;
            if (any.completes() && (receive != nullptr || any.has_request)) {
                claim_unknown(any.done);
            }
            if (probe != nullptr) {
                claim_unknown(probe->post);
            }
        }
        return;
    }
    ++counts.messages;
    if (setting_.carries_flows(any.comm)) {
        return flow(*send, *receive);
    }
    const Ticks sent = send->post.entered;
    if (probe != nullptr) {
        claim(probe->post, WaitKind::late_sender, send->post, sent, any.comm);
    }
    if (receive->post.place != receive->done.place) {
        claim(receive->post, WaitKind::late_sender, send->post, sent, any.comm);
    }
    if (receive->completes()) {
        counts.violations += receive->done.time < send->post.time ? 1 : 0;
        claim(receive->done, WaitKind::late_sender, send->post, sent, any.comm);
        replay_.add(edge_of(send->post, sent, receive->done, receive->done));
    }
    if (send->completes() && Mark::of(send->post).stance != Stance::buffered && !receive->unposted) {
        claim(send->done, WaitKind::late_receiver, receive->post, receive->post.entered, any.comm);
    }
}

void WaitFinder::flow(const Operation& send, const Operation& receive) {
    const Mark mark = Mark::of(receive.done);
    const Span idle{receive.done.entered, std::min(send.post.time, receive.done.time)};
    const bool between_processes = mark.amount != Mark::of(send.post).amount;
    counts.violations += between_processes && receive.done.time < send.post.time ? 1 : 0;
    if (mark.stance == Stance::idle && idle.length() != 0) {
        cues_.wait(Cue::Type::idles, {}, receive.done.place.location, idle, send.post.place.location, {});
    } else if (between_processes) {
        claim(receive.done, WaitKind::late_sender, send.post, send.post.time, {});
    }
}

void WaitFinder::team(std::span<const Operation> parts) {
    const auto master =
        std::find_if(parts.begin(), parts.end(), [](const Operation& part) { return part.request != undefined64; });
    if (master == parts.end() || parts.size() == 1) {
        return;
    }
    const Ticks fork = master->post.entered;
    for (const Operation& part : parts) {
        cues_.add({setting_.place(part.post.place.location, fork), Cue::Type::meets_comm, {}, 0, part.comm});
        if (&part != &*master && fork <= part.post.time) {
            cues_.wait(Cue::Type::idles, {}, part.post.place.location, {std::min(part.post.entered, fork), fork},
                       master->post.place.location, part.comm);
        }
    }
}

void WaitFinder::instance(std::span<const Operation> parts) {
    const Operation& first = parts.front();
    if (first.role == Role::team) {
        return team(parts);
    }
    if (pattern_of(first) == Pattern::none) {
        return;
    }
    counts.partial += first.role == Role::collective && parts.size() < first.size ? 1U : 0U;
    if (parts.size() == 1) {
        return;
    }
    ++counts.instances;
    const Operation* culprit = culprit_among(parts);
    const auto members = static_cast<std::uint32_t>(first.role == Role::collective ? parts.size() : 0);
    for (const Operation& part : parts) {
        if (lead_in(part.post) != 0) {
            cues_.mark(part.post.place.location, part.post.entered);
        }
    }
    for_each_cause(parts, [&](const Operation& waiter, const Operation& cause) {
        if (holds_everyone(waiter)) {
            cues_.add(
                {setting_.place(driver_of(waiter), cause.post.time), Cue::Type::meets_comm, {}, members, waiter.comm});
        }
        if (waiter.completes()) {
            counts.violations += is_binding(waiter, cause) && waiter.done.time < cause.post.time ? 1U : 0U;
            wait_in_collective(waiter, cause, culprit != nullptr ? *culprit : cause);
        }
    });
    if (first.role == Role::collective) {
        replay(parts);
    }
}

void WaitFinder::wait_in_collective(const Operation& waiter, const Operation& cause, const Operation& culprit) {
    const WaitKind kind = wait_kind_of(waiter);
    if (waiter.has_request) {
        return claim(waiter.done, kind, cause.post, &waiter == &cause ? 0 : cause.post.time, waiter.comm);
    }
    const Span when{waiter.post.time, std::min(cause.post.time, waiter.done.time)};
    if (when.length() == 0) {
        if (&waiter == &cause && &culprit != &cause) {
            cues_.wait(Cue::Type::idles, {}, driver_of(waiter), {when.first, when.first}, driver_of(culprit), {});
        }
        return;
    }
    const std::uint32_t location = waiter.post.place.location;
    Cue cue{setting_.place(location, when.first), Cue::Type::waits, kind, driver_of(culprit), waiter.comm};
    cue.end = when.last;
    if (driver_of(waiter) != location) {
        Cue masters = cue;
        masters.place = setting_.place(driver_of(waiter), when.first);
        masters.type = Cue::Type::masters_wait;
        masters.helper = location;
        masters.helpers_cause = culprit.post.place.location;
        masters.done = waiter.done.time;
        cues_.add(masters);
        cues_.mark(masters.helpers_cause, when.last);
        cue.type = Cue::Type::waits_for_master;
    } else if (cue.other == cause.post.place.location && when.last == cause.post.time) {
        cue.lead_in = lead_in(waiter.post);
        cue.causes_lead_in = lead_in(cause.post);
    }
    cues_.add(cue);
    if (!holds_everyone(waiter) || when.last != cause.post.time) {
        cues_.add({setting_.place(cue.other, when.last), Cue::Type::meets_other, {}, driver_of(waiter)});
    }
}

/// On an ideal network another member may be the last. So where all wait for all, all report to the one that was last,
/// and it lets them go.
void WaitFinder::replay(std::span<const Operation> parts) {
    const auto depends = [&](const Operation& waiter, const Operation& cause, Ticks time) {
        if (&waiter != &cause && waiter.completes()) {
            replay_.add(edge_of(cause.post, time, waiter.done, waiter.has_request ? waiter.done : waiter.post));
        }
    };
    for_each_cause(parts, [&](const Operation& waiter, const Operation& cause) {
        const Pattern pattern = pattern_of(waiter);
        if (holds_everyone(waiter) && holds_everyone(cause)) {
            depends(cause, waiter, cause.post.time);
            depends(waiter, cause, cause.post.time + 1);
        } else if (pattern == Pattern::all_to_one) {
            for (const Operation& sender : parts) {
                if (is_awaited(sender)) {
                    depends(waiter, sender, sender.post.entered);
                }
            }
        } else {
            depends(waiter, cause, cause.post.entered);
        }
    });
}

void WaitFinder::settle(const FirstReading& reading) {
    claims_.deliver();
    for (const LocationFacts& facts : reading.locations) {
        claims_.turn_to(facts.location);
        for (std::uint64_t at = facts.first_call; at < facts.end_call; ++at) {
            const std::uint64_t end = at + 1 == facts.end_call ? undefined64 : reading.calls.get(at + 1).position;
            if (claims_.position() < end || facts.lacks_completions) {
                settle_call(facts, reading.calls.get(at), end);
            }
        }
        setting_.world.poll();
    }
}

void WaitFinder::settle_call(const LocationFacts& facts, const BlockingCall& call, std::uint64_t end) {
    const auto location = static_cast<std::uint32_t>(facts.location.id);
    std::array<std::optional<Claim>, wait_kind_count> latest;
    if (call.outside_mpi == undefined64 && facts.lacks_completions) {
        latest.back() = Claim();
    }
    while (claims_.position() < end) {
        const Claim next = claims_.take();
        if (next.kind == WaitKind::late_receiver) {
            if (next.until >= call.left) { // the message was buffered
                continue;
            }
            replay_.add({next.until, call.entered, next.cause_outside_mpi, call.outside_mpi, next.cause, location});
        }
        std::optional<Claim>& known = latest.at(static_cast<std::size_t>(next.kind));
        known = known && std::tie(known->until, next.cause) >= std::tie(next.until, known->cause) ? known : next;
    }
    Ticks taken = call.entered;
    for (const std::optional<Claim>& winner : latest) {
        if (winner && std::min(winner->until, call.left) > taken) {
            const Span when{taken, std::min(winner->until, call.left)};
            cues_.wait(Cue::Type::waits, winner->kind, location, when, winner->cause, winner->comm);
            taken = when.last;
        }
    }
}

} // namespace froom::analysis::diagnosing
