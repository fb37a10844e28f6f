#include "sources/log/pairing.hpp"

namespace froom::sources::logs {

Pairing::Outcome Pairing::finish(Nanoseconds last, Note at_last) {
    for (auto edge = edges_.next(); edge;) {
        for (const Digest key = edge->key; edge && edge->key == key; edge = edges_.next()) {
            take(*edge);
        }
        outcome_.unfinished_slices += open_.size();
        end_all(last, at_last);
        pair_flows();
        flows_.clear();
    }
    edges_ = io::ExternalSort<Edge>();
    return std::move(outcome_);
}

void Pairing::take(const Edge& edge) {
    Item item{edge.time, edge.time, edge.note, edge.detail, edge.track, edge.subject, Family::none, Item::Kind::slice};
    if (!open_.empty()) {
        item.family = open_.back().family;
        item.track = open_.back().track;
    }
    switch (edge.kind) {
    case Edge::Kind::begin_apart:
        item.family = open_.empty() ? new_family() : item.family;
        [[fallthrough]];
    case Edge::Kind::begin:
        open_.push_back(item);
        break;
    case Edge::Kind::end:
        end_slice(edge);
        break;
    case Edge::Kind::end_all:
        end_all(edge.time, edge.note);
        break;
    case Edge::Kind::mark:
        item.kind = Item::Kind::instant;
        items_.add(item);
        break;
    default:
        flows_.push_back(edge);
    }
}

void Pairing::end_slice(const Edge& edge) {
    if (open_.empty()) {
        ++outcome_.stray_ends;
        return;
    }
    // A bound on the search keeps the time linear where ends and begins never share a name.
    constexpr std::size_t most_searched = 64;
    const auto limit = open_.rbegin() + static_cast<std::ptrdiff_t>(std::min(open_.size(), most_searched));
    const auto named = std::find_if(open_.rbegin(), limit, [&](const Item& slice) {
        return definitions_.regions.rows[slice.subject].name.id == edge.subject;
    });
    const auto slice = (named != limit ? named.base() : open_.end()) - 1;
    close(*slice, edge.time, edge.note);
    open_.erase(slice);
}

void Pairing::end_all(Nanoseconds time, Note note) {
    for (const Item& slice : open_) {
        close(slice, time, note);
    }
    open_.clear();
}

void Pairing::close(Item slice, Nanoseconds time, Note note) {
    slice.end = time;
    slice.detail = static_cast<std::uint64_t>(note);
    items_.add(slice);
}

/// Flows that share a key are served first come, first served. After a step, a flow goes on from there.
void Pairing::pair_flows() {
    const auto is_start = [](const Edge& edge) { return edge.kind == Edge::Kind::flow_start; };
    // Clocks that disagree put an end before its start. With more ends than starts, an early end has lost its start.
    const bool may_run_backward =
        2 * static_cast<std::size_t>(std::count_if(flows_.begin(), flows_.end(), is_start)) >= flows_.size();
    auto start = std::find_if(flows_.begin(), flows_.end(), is_start);
    const Edge* step = nullptr;
    for (auto edge = flows_.begin(); edge != flows_.end(); ++edge) {
        if (is_start(*edge)) {
            step = nullptr;
            continue;
        }
        if (step != nullptr) {
            add_message(*step, *edge);
        } else if (start != flows_.end() && (start < edge || may_run_backward)) {
            add_message(*start, *edge);
            start = std::find_if(start + 1, flows_.end(), is_start);
        } else {
            ++outcome_.unsent;
        }
        step = edge->kind == Edge::Kind::flow_step ? &*edge : nullptr;
    }
    outcome_.unreceived += static_cast<std::uint64_t>(std::count_if(start, flows_.end(), is_start));
}

void Pairing::add_message(const Edge& from, const Edge& to) {
    // With a tag of its own, no message can be mistaken for one that overtakes it.
    const Family tag{messages_++};
    const std::uint64_t bytes = from.detail != 0 ? from.detail : to.detail;
    const auto sender = static_cast<std::uint32_t>(from.track);
    const auto receiver = static_cast<std::uint32_t>(to.track);
    items_.add({from.time, from.time, from.note, bytes, from.track, receiver, tag, Item::Kind::send});
    items_.add({to.time, to.time, to.note, bytes, to.track, sender, tag, Item::Kind::receive});
    outcome_.peers.insert({from.track, to.track});
    outcome_.backward_messages += to.time < from.time ? 1 : 0;
}

} // namespace froom::sources::logs
