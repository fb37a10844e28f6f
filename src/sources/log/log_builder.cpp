#include "sources/log/log_builder.hpp"

#include "model/collective_ops.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"

namespace froom::sources::logs {

namespace {

/// The common case of `parse_decimal`, in 64 bits: digits and a point, which need no rounding. Otherwise -1.
Nanoseconds parse_plain_time(std::string_view text, int exponent) {
    constexpr int most_digits = 19;
    std::uint64_t number = 0;
    std::size_t at = 0;
    const auto take_digits = [&] {
        const std::size_t from = at;
        for (; at < text.size() && is_digit(text[at]); ++at) {
            number = number * 10 + static_cast<unsigned>(text[at] - '0');
        }
        return static_cast<int>(at - from);
    };
    const int whole = take_digits();
    int decimals = 0;
    if (at < text.size() && text[at] == '.') {
        ++at;
        decimals = take_digits();
    }
    if (whole == 0 || at != text.size() || decimals > exponent || whole + exponent > most_digits) {
        return -1;
    }
    for (; decimals < exponent; ++decimals) {
        number *= 10;
    }
    return static_cast<Nanoseconds>(std::min<std::uint64_t>(number, std::numeric_limits<Nanoseconds>::max()));
}

} // namespace

bool is_usable_time(Nanoseconds time) {
    constexpr Nanoseconds limit = Nanoseconds{1} << 62U;
    return time > -limit && time < limit;
}

std::optional<Nanoseconds> parse_time(std::string_view text, int exponent) {
    Nanoseconds time = parse_plain_time(text, exponent);
    if (time < 0) {
        time = parse_decimal(text, exponent).value_or(std::numeric_limits<Nanoseconds>::max());
    }
    return is_usable_time(time) ? std::optional(time) : std::nullopt;
}

void Transfer::set_root(std::uint32_t root, std::uint32_t own) {
    peer = has_root(op) ? root : undefined32;
    if (peer != undefined32 && peer != own) {
        (fans_out(op) ? sent : received) = 0;
    }
}

void LogBuilder::attribute(Ref<Attribute> attribute, Value value) {
    if (attribute.id >= last_use_.size()) {
        last_use_.resize(attribute.id + 1);
    }
    if (std::exchange(last_use_[attribute.id], notes_.count()) == notes_.count()) {
        count(Severity::warning, "attributes that their event has already, skipped");
    } else if (!notes_.add(attribute, value)) {
        count(Severity::warning, surplus_attributes);
    }
}

Item LogBuilder::new_slice(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end, bool is_kernel) {
    reach(start);
    reach(end);
    rounding_.add(start, end);
    stray_times_.add_span(start, end);
    return {start, end, notes_.seal(track), 0, track, region.id, Family::none, Item::Kind::slice, is_kernel};
}

Note LogBuilder::seal_fields(TrackId track, std::initializer_list<std::uint64_t> fields) {
    for (const std::uint64_t field : fields) {
        value(Value::of(field));
    }
    return notes_.seal(track);
}

std::uint64_t LogBuilder::share(Nanoseconds start, Nanoseconds end, const Transfer& transfer) {
    return ranks.add({start, end, transfer.issued, transfer.comm.id - RunPart::first_comm,
                      ranks.enrol(transfer.process), transfer.peer, transfer.type, transfer.op});
}

void LogBuilder::transfer(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end, bool is_kernel,
                          const Transfer& transfer) {
    const auto& [type, op, comm, process, peer, sent, received, issued] = transfer;
    const std::uint64_t call = share(start, end, transfer);
    Item slice = new_slice(track, region, start, end, is_kernel);
    slice.transfer = type;
    slice.detail = static_cast<std::uint64_t>(
        type == EventType::MpiCollectiveEnd ? seal_fields(track, {op, comm.id, peer, sent, received, call})
                                            : seal_fields(track, {peer, comm.id, 0, std::max(sent, received), call}));
    items_.add(slice);
}

void LogBuilder::event(TrackId track, Nanoseconds time, EventType type, std::initializer_list<std::uint64_t> fields) {
    reach(time);
    items_.add({time, time, seal_fields(track, fields), 0, track, static_cast<std::uint32_t>(type), Family::none,
                Item::Kind::other});
}

Item LogBuilder::begin_slice(TrackId track, Ref<Region> region, Nanoseconds start) {
    reach(start);
    return {start, start, notes_.seal(track), 0, track, region.id, Family::none, Item::Kind::slice};
}

Item LogBuilder::begin_apart(TrackId track, Ref<Region> region, Nanoseconds start) {
    Item slice = begin_slice(track, region, start);
    slice.family = pairing_.new_family();
    return slice;
}

void LogBuilder::end_apart(Item slice, Nanoseconds end) {
    reach(end);
    rounding_.add(slice.time, end);
    slice.end = end;
    slice.detail = static_cast<std::uint64_t>(notes_.seal(slice.track));
    stray_times_.add_span(slice.time, end);
    items_.add(slice);
}

void LogBuilder::instant(TrackId track, Nanoseconds time, std::string_view kind, std::string_view text) {
    reach(time);
    items_.add({time, time, notes_.seal(track), catalog.text(text).id, track, catalog.parameter(kind).id, Family::none,
                Item::Kind::instant});
}

void LogBuilder::sample(TrackId track, Nanoseconds time, Ref<Metric> metric, Family family) {
    reach(time);
    items_.add(
        {time, time, notes_.seal(track), 0, track, tree.recorded_on(track, metric).id, family, Item::Kind::sample});
}

Spool& LogBuilder::lane_of(TrackId track) {
    std::vector<std::shared_ptr<Spool>>& lanes = tree[track].lanes;
    if (lanes.empty()) {
        ordered_lanes_.push_back(lanes.emplace_back(std::make_shared<Spool>()).get());
    }
    return *lanes.front();
}

void LogBuilder::append(TrackId track, Nanoseconds time, EventType type, std::initializer_list<std::uint64_t> fields) {
    reach(time);
    lane_of(track).put(type, static_cast<Ticks>(time), fields, notes_.take());
    // Each lane holds some events back, and thousands of lanes may be open at once.
    if (constexpr std::uint64_t most_held = 1U << 20U; ++appended_ % most_held == 0) {
        std::for_each(ordered_lanes_.begin(), ordered_lanes_.end(), std::mem_fn(&Spool::finish));
    }
}

void LogBuilder::flow(TrackId from, Nanoseconds start, TrackId to, Nanoseconds end) {
    reach(start);
    reach(end);
    pairing_.add_message({.time = start, .note = notes_.seal(from), .track = from},
                         {.time = end, .note = notes_.seal(to), .track = to});
}

void LogBuilder::edge(Edge edge) {
    reach(edge.time);
    edge.note = notes_.seal(edge.track);
    if (!edge.is_flow()) {
        rounding_.add(edge.time, edge.time);
        stray_times_.add_span(edge.time, std::numeric_limits<Nanoseconds>::max());
    }
    pairing_.add(edge);
}

void LogBuilder::reach(Nanoseconds time) {
    first_ = std::min(first_, time);
    last_ = std::max(last_, time);
    stray_times_.add(time);
}

void LogBuilder::note(Severity severity, std::string text) {
    pass_.findings.note(severity, request_.label, std::move(text));
}

void LogBuilder::survive(const Damage& damage) {
    if (!request_.salvage) {
        throw Damage(damage);
    }
    note(Severity::loss, fmt::format("{} What comes before that place is kept.", damage.cause()));
}

void LogBuilder::survive_line(const std::string& path, std::uint64_t line, std::string_view cause) {
    if (!request_.salvage) {
        throw Damage(fmt::format("{}, line {}: {}.", path, line, cause), "--salvage skips such lines.");
    }
    count(Severity::loss, "lines that cannot be read, skipped");
}

Trace LogBuilder::finish(const Format& format, std::optional<Nanoseconds> epoch) {
    notes_.finish();
    std::for_each(ordered_lanes_.begin(), ordered_lanes_.end(), std::mem_fn(&Spool::finish));
    const Pairing::Outcome outcome = pairing_.finish(last_, format.flows_fan_out);
    if (!empty()) {
        const StrayTimes::Group core = stray_times_.core();
        first_ = core.first;
        last_ = core.last;
    }
    report(outcome, format);
    const Nanoseconds origin = std::min<Nanoseconds>(first_, 0);
    if (origin < 0) {
        note(Severity::notice, fmt::format("its times begin {} before 0, so all are moved by that much",
                                           format_duration(static_cast<double>(-origin) * 1e-9)));
    }
    flow_peers.insert(outcome.peers.begin(), outcome.peers.end());
    std::vector<TrackId> peers(flow_peers.begin(), flow_peers.end());
    tree.sort(peers);
    lay_out(origin, peers, format);
    ranks.complete_tree();

    Trace trace;
    trace.streams = tree.define(request_.label, peers, format.flow + "s");
    Extent extent;
    for (const Stream& stream : trace.streams) {
        extent.include(stream.events->extent(pass_));
    }
    ranks.define(trace, origin, request_.label);
    catalog.report(pass_.findings, request_.label);
    trace.definitions = std::move(catalog.definitions);
    trace.anchor.creator = format.creator;
    trace.definitions.clock = clock(origin, epoch).covering(extent.span);
    if (request_.part != nullptr) {
        *request_.part = ranks.take_part(trace.definitions.clock, origin);
    }
    return trace;
}

void LogBuilder::report(const Pairing::Outcome& outcome, const Format& format) {
    count(format.unfinished, format.slice + "s still open at the end of the log, ended there",
          outcome.unfinished_slices);
    count(Severity::warning, format.slice + " ends without a begin, skipped", outcome.stray_ends);
    count(Severity::warning, format.flow + " starts without an end, skipped", outcome.unreceived);
    count(Severity::warning, format.flow + " ends without a start, skipped", outcome.unsent);
    count(Severity::notice, format.flow + "s that end before they start", outcome.backward_messages);
}

void LogBuilder::lay_out(Nanoseconds origin, const std::vector<TrackId>& peers, const Format& format) {
    std::unordered_map<TrackId, std::uint32_t> rank_of;
    for (const TrackId track : peers) {
        rank_of.emplace(track, static_cast<std::uint32_t>(rank_of.size()));
    }
    constexpr std::uint64_t items_between_checks = 1U << 18U;
    std::uint64_t done = 0;
    std::uint64_t moved = 0;
    std::uint64_t trimmed = 0;
    std::uint64_t strays = 0;
    for (auto item = items_.next(); item;) {
        Lanes lanes(notes_, origin, rounding_.near(last_), Ref<Comm>(catalog.definitions.comms.size()));
        const TrackId track = item->track;
        for (; item && item->track == track; item = items_.next()) {
            if (item->is_message()) {
                item->subject = rank_of.at(TrackId{item->subject});
            }
            if (item->time < first_ || item->end > last_) {
                // A slice that never ends has no time of its own there.
                strays += item->time < first_ || item->time > last_ || item->end_note() != Note::last ? 1U : 0U;
                item->time = std::clamp(item->time, first_, last_);
                item->end = std::clamp(item->end, first_, last_);
            }
            lanes.add(*item);
            if (++done % items_between_checks == 0) {
                pass_.advance(0);
            }
        }
        tree[track].lanes = lanes.finish();
        moved += lanes.moved();
        trimmed += lanes.trimmed();
    }
    count(Severity::warning, "events with a stray time far from all others, moved to the nearer end of the log",
          strays);
    count(Severity::notice, format.slice + "s that overlap another by no more than rounding, trimmed", trimmed);
    count(Severity::notice, format.slice + "s on an extra lane, because of overlaps that do not nest", moved);
    if (done == 0 && ordered_lanes_.empty()) {
        // Readers refuse an archive without a location.
        note(Severity::warning, "it holds no events");
        tree.add(Track{tree.add(Process{"Empty log"}),
                       "Empty log",
                       OTF2_LOCATION_TYPE_CPU_THREAD,
                       {},
                       {std::make_shared<Spool>()}});
    }
}

Clock LogBuilder::clock(Nanoseconds origin, std::optional<Nanoseconds> epoch) const {
    Clock clock;
    if (!empty()) {
        clock.offset = static_cast<Ticks>(first_ - origin);
        clock.realtime = clock.wall_clock();
        if (!clock.realtime && epoch) {
            clock.realtime = *epoch + first_;
        }
    }
    return clock;
}

} // namespace froom::sources::logs
