#include "operators/cut/partners.hpp"

namespace froom::operators::cutting {

using analysis::End;
using analysis::Operation;
using analysis::Role;

bool PartnerJudge::operation(const Operation& operation) {
    const bool is_message = operation.role == Role::send || operation.role == Role::receive;
    if (operation.role == Role::probe || (is_message && after(operation.post))) {
        return false;
    }
    if (operation.cancelled) {
        const bool stays = inside(operation.done) && (inside(operation.post) || operation.role == Role::receive);
        stays ? keep(operation) : drop(operation);
    } else if (!operation.completes() && operation.role != Role::team && !after(operation.post)) {
        needs_all_events = true;
    }
    return true;
}

void PartnerJudge::follower(const End& post, const End& follower, bool is_vital) {
    if (inside(follower)) {
        plan_.marks.mark_if(post.place, follower.place, before(post));
    } else if (is_vital && before(follower)) {
        plan_.marks.mark_if(post.place, follower.place);
    }
}

void PartnerJudge::message(const Operation* send, const Operation* receive, const Operation* /*probe*/) {
    const bool has_send = send != nullptr && inside(send->named());
    const bool has_receive = receive != nullptr && inside(receive->named());
    if (send != nullptr) {
        has_send && (has_receive || runs_without_completions.contains(send->post.mark)) ? keep(*send) : drop(*send);
    }
    if (receive != nullptr) {
        has_send&& has_receive ? keep(*receive) : drop(*receive);
    }
}

void PartnerJudge::instance(std::span<const Operation> parts) {
    const bool is_whole = std::all_of(parts.begin(), parts.end(), [&](const Operation& part) {
        return part.role == Role::team ? !after(part.post) && (!part.completes() || !before(part.done))
                                       : inside(part.post) && inside(part.done);
    });
    if (is_whole) {
        needs_all_events = needs_all_events || parts.size() < parts.front().size;
        return;
    }
    for (const Operation& part : parts) {
        if (part.role != Role::team) {
            drop(part);
            continue;
        }
        plan_.marks.mark(part.post.place);
        if (part.request != undefined64) {
            plan_.marks.mark(part.post.place.at(part.request));
        }
    }
}

void PartnerJudge::keep(const Operation& operation) {
    if (before(operation.post)) {
        plan_.marks.mark(operation.post.place);
    }
    if (operation.completes() && after(operation.done)) {
        plan_.closers.add(
            {{operation.post.place,
              0,
              {EventType::MpiIsendComplete, plan_.windows[operation.post.place.location].last, {operation.request}}}});
    }
}

void PartnerJudge::drop(const Operation& operation) {
    for (const End* end : {&operation.post, &operation.done}) {
        if (inside(*end)) {
            plan_.marks.mark(end->place);
            if (operation.role != Role::rma_collective) {
                plan_.lost.add(EventType::MpiSend);
            }
        }
    }
}

} // namespace froom::operators::cutting
