#include "sources/log/pairing.hpp"

namespace froom::sources::logs {

void Pairing::add(Edge edge) {
    edge.order = added_++;
    surplus_ends_ += edge.kind == Edge::Kind::end ? 1 : edge.kind <= Edge::Kind::begin_apart ? -1 : 0;
    edges_.add(edge);
}

Pairing::Outcome Pairing::finish(Nanoseconds last, bool fan_out) {
    fan_out_ = fan_out;
    pair(edges_, last);
    pair(partly_named_, last);
    return std::move(outcome_);
}

void Pairing::pair(io::ExternalSort<Edge>& edges, Nanoseconds last) {
    for (auto edge = edges.next(); edge;) {
        for (const Digest key = edge->key; edge && edge->key == key; edge = edges.next()) {
            take(*edge);
        }
        outcome_.unfinished_slices += open_.size();
        end_all(last, Note::last);
        pair_flows();
        is_partly_named_ = false;
    }
    edges = io::ExternalSort<Edge>();
}

void Pairing::take(const Edge& edge) {
    Item item{edge.time, edge.time, edge.note, edge.detail, edge.track, edge.subject, Family::none, Item::Kind::slice};
    switch (edge.kind) {
    case Edge::Kind::begin_apart:
        item.family = open_.empty() ? new_family() : open_.back().slice.family;
        [[fallthrough]];
    case Edge::Kind::begin:
        open_.push_back({item, edge.order});
        break;
    case Edge::Kind::end:
        end_slice(edge);
        break;
    case Edge::Kind::end_all:
        end_all(edge.time, edge.note);
        break;
    case Edge::Kind::mark:
        if (const auto around = slice_of(edge, undefined32); around != open_.end()) {
            item.family = around->slice.family;
            item.track = around->slice.track;
        }
        item.kind = Item::Kind::instant;
        items_.add(item);
        break;
    default:
        take_flow(edge);
    }
}

bool Pairing::is_named(const Item& slice, std::uint32_t name) const {
    return name == undefined32 || definitions_.regions.rows[slice.subject].name.id == name;
}

/// The innermost open slice, of those with that name and on the edge's track if there are any. Where equal times leave
/// open which is innermost, it is the one that comes last before the edge in the file.
std::vector<Pairing::Open>::iterator Pairing::slice_of(const Edge& edge, std::uint32_t name) {
    // A bound on the search keeps the time linear where ends and begins never share a name.
    constexpr std::size_t most_searched = 64;
    constexpr int full_fit = 3;
    auto best = open_.end();
    int best_fit = -1;
    Nanoseconds innermost = 0;
    const auto limit = open_.end() - static_cast<std::ptrdiff_t>(std::min(open_.size(), most_searched));
    for (auto open = open_.end(); open != limit;) {
        --open;
        const bool may_be_innermost = innermost == edge.time || innermost == open->slice.time;
        if (best_fit == full_fit && !may_be_innermost) {
            break;
        }
        const int fit = (is_named(open->slice, name) ? 2 : 0) + (open->slice.track == edge.track ? 1 : 0);
        if (fit > best_fit || (fit == best_fit && may_be_innermost)) {
            // The difference wraps around for a begin that comes later in the file.
            best = fit > best_fit || edge.order - open->order < edge.order - best->order ? open : best;
            best_fit = fit;
            innermost = open->slice.time;
        }
    }
    return best;
}

void Pairing::end_slice(const Edge& edge) {
    const auto open = slice_of(edge, edge.subject);
    // An end of another name may be its writer's habit. If there are too many ends, it has lost its begin.
    if (open == open_.end() || (surplus_ends_ > 0 && !is_named(open->slice, edge.subject))) {
        ++outcome_.stray_ends;
        --surplus_ends_;
        return;
    }
    close(open->slice, edge.time, edge.note);
    open_.erase(open);
}

void Pairing::end_all(Nanoseconds time, Note note) {
    for (const Open& open : open_) {
        close(open.slice, time, note);
    }
    open_.clear();
}

void Pairing::close(Item slice, Nanoseconds time, Note note) {
    slice.end = time;
    slice.detail = static_cast<std::uint64_t>(note);
    items_.add(slice);
}

void Pairing::take_flow(const Edge& edge) {
    if (flow_count_ != 0 && edge.subject != flow_name_) {
        is_partly_named_ = flow_name_ == undefined32;
        for (; is_partly_named_ && flow_count_ != 0; start_count_ = 0) {
            partly_named_.add(flows_.get(--flow_count_));
        }
        pair_flows();
    }
    if (is_partly_named_) {
        Edge nameless = edge;
        nameless.subject = undefined32;
        return partly_named_.add(nameless);
    }
    flow_name_ = edge.subject;
    flows_.set(flow_count_++, edge);
    if (edge.kind == Edge::Kind::flow_start) {
        starts_.set(start_count_++, edge);
    }
}

/// Flows that share a key are served first come, first served. After a step, a flow goes on from there.
void Pairing::pair_flows() {
    // Clocks that disagree put an end before its start. With more ends than starts, an early end has lost its start.
    const bool may_run_backward = 2 * start_count_ >= flow_count_;
    std::uint64_t seen = 0;
    std::uint64_t served = 0;
    std::optional<Edge> from;
    bool after_step = false;
    for (std::uint64_t at = 0; at < flow_count_; ++at) {
        const Edge edge = flows_.get(at);
        if (edge.kind == Edge::Kind::flow_start) {
            ++seen;
            after_step = false;
            continue;
        }
        if (!after_step && served < (may_run_backward ? start_count_ : seen)) {
            from = starts_.get(served++);
        }
        if (from) {
            add_message(*from, edge);
        } else {
            ++outcome_.unsent;
        }
        after_step = edge.kind == Edge::Kind::flow_step;
        if (after_step) {
            from = edge;
        } else if (!fan_out_) {
            from.reset();
        }
    }
    outcome_.unreceived += start_count_ - served;
    flow_count_ = start_count_ = 0;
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
