#pragma once

#include "model/error.hpp"
#include "sources/log/lanes.hpp"
#include "sources/log/pairing.hpp"
#include "sources/log/ranks.hpp"
#include "sources/log/tree.hpp"
#include "sources/source.hpp"
#include "sources/stray_times.hpp"

#include <bit>

namespace froom::sources::logs {

/// A decimal time in units of 10^`exponent` ns. Nothing if it is no number, or so large that the distance between two
/// times could overflow (146 years from 0).
std::optional<Nanoseconds> parse_time(std::string_view text, int exponent);
bool is_usable_time(Nanoseconds time);

inline constexpr std::string_view surplus_attributes = "attributes beyond the first 1,024 of their event, skipped";

/// What a format says of itself.
struct Format {
    std::string creator;
    /// Its words for a slice and a flow, in the singular.
    std::string slice = "slice";
    std::string flow = "flow";
    /// How much it means that a slice never ends.
    Severity unfinished = Severity::warning;
    /// Whether one start of a flow may have several ends.
    bool flows_fan_out = true;
};

/// A collective, send or receive that spans a slice, on a communicator of `Ranks::shared`.
struct Transfer {
    /// MpiCollectiveEnd, MpiSend or MpiRecv.
    EventType type = EventType::MpiCollectiveEnd;
    OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
    Ref<Comm> comm;
    ProcessId process{};
    /// Or the root.
    std::uint32_t peer = undefined32;
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    /// When the host asked for it.
    Nanoseconds issued = 0;

    /// For a collective of the member `own`. If the operation has a root, the others only send or only receive.
    void set_root(std::uint32_t root, std::uint32_t own);
};

/// Makes a trace of the slices, instants, samples, messages and flows of a log, which may come in any order.
///
/// Attributes and metric values are given first, and belong to the event that is added next.
class LogBuilder {
public:
    LogBuilder(const Request& request, Pass& pass) : request_(request), pass_(pass) {}

    void attribute(std::string_view name, Value value) { attribute(catalog.attribute(name, value.type), value); }
    void attribute(Ref<Attribute> attribute, Value value);
    void attribute(std::string_view name, std::string_view text) { attribute(name, Value::of(catalog.text(text))); }
    void value(Value value) { notes_.add({}, value); }

    void slice(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end) {
        items_.add(new_slice(track, region, start, end, false));
    }
    /// A slice that a device runs, be it a kernel, copy or fill. It never lies inside another.
    void kernel(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end) {
        items_.add(new_slice(track, region, start, end, true));
    }
    /// A slice that also becomes the events of a transfer, if the other ranks' files have its partners.
    void transfer(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end, bool is_kernel,
                  const Transfer& transfer);
    /// For a transfer whose events are added one by one: each must have the result after its fields.
    std::uint64_t share(Nanoseconds start, Nanoseconds end, const Transfer& transfer);
    /// A slice that holds the events that are added until `end_apart`, even where times are equal.
    Item begin_slice(TrackId track, Ref<Region> region, Nanoseconds start);
    /// The same for one that shares its lane with no other. Its samples are in the family of the slice.
    Item begin_apart(TrackId track, Ref<Region> region, Nanoseconds start);
    void end_apart(Item slice, Nanoseconds end);
    void instant(TrackId track, Nanoseconds time, std::string_view kind, std::string_view text);
    void sample(TrackId track, Nanoseconds time, Ref<Metric> metric, Family family = Family::none);

    /// Any other event, with the fields of its row in event_records.hpp. Its communicator is one of `ranks`.
    void event(TrackId track, Nanoseconds time, EventType type, std::initializer_list<std::uint64_t> fields);
    void send(TrackId track, Nanoseconds time, Ref<Comm> comm, std::uint32_t peer, std::uint32_t tag,
              std::uint64_t bytes) {
        event(track, time, EventType::MpiSend, {peer, comm.id, tag, bytes});
    }
    void receive(TrackId track, Nanoseconds time, Ref<Comm> comm, std::uint32_t peer, std::uint32_t tag,
                 std::uint64_t bytes) {
        event(track, time, EventType::MpiRecv, {peer, comm.id, tag, bytes});
    }
    void collective_begin(TrackId track, Nanoseconds time) { event(track, time, EventType::MpiCollectiveBegin, {}); }
    void collective_end(TrackId track, Nanoseconds time, Ref<Comm> comm, OTF2_CollectiveOp op, std::uint32_t root,
                        std::uint64_t sent, std::uint64_t received) {
        event(track, time, EventType::MpiCollectiveEnd, {op, comm.id, root, sent, received});
    }

    /// For OrderedTrack: adds an event to the one lane of a track, at once. Nothing else may be added to that track.
    void append(TrackId track, Nanoseconds time, EventType type, std::initializer_list<std::uint64_t> fields);
    Spool& lane_of(TrackId track);

    /// A flow whose ends are both at hand.
    void flow(TrackId from, Nanoseconds start, TrackId to, Nanoseconds end);
    /// Its note is set here.
    void edge(Edge edge);
    /// The key of the slices that nest on a track.
    static Digest key_of(TrackId track) { return {std::rotr(static_cast<std::uint64_t>(track), 16), 0}; }

    /// Extends the span of the log, at whose end the open slices end.
    void reach(Nanoseconds time);
    [[nodiscard]] bool empty() const { return first_ > last_; }
    [[nodiscard]] Nanoseconds last() const { return last_; }

    void count(Severity severity, std::string_view text, std::uint64_t amount = 1) {
        pass_.findings.count(severity, request_.label, text, amount);
    }
    void note(Severity severity, std::string text);
    /// Notes a loss under --salvage, and throws the damage otherwise.
    void survive(const Damage& damage);
    /// The same for a line that the reader can step over.
    void survive_line(const std::string& path, std::uint64_t line, std::string_view cause);

    /// `epoch` is the wall-clock time of time 0, if the log gives it.
    Trace finish(const Format& format, std::optional<Nanoseconds> epoch = {});

    Catalog catalog;
    Tree tree{catalog};
    Ranks ranks{catalog, tree};
    /// The tracks with flows. Their communicator is the last, and has them in the order of `Tree::sort`.
    std::set<TrackId> flow_peers;

private:
    Item new_slice(TrackId track, Ref<Region> region, Nanoseconds start, Nanoseconds end, bool is_kernel);
    Note seal_fields(TrackId track, std::initializer_list<std::uint64_t> fields);
    void report(const Pairing::Outcome& outcome, const Format& format);
    void lay_out(Nanoseconds origin, const std::vector<TrackId>& peers, const Format& format);
    [[nodiscard]] Clock clock(Nanoseconds origin, std::optional<Nanoseconds> epoch) const;

    const Request& request_;
    Pass& pass_;
    Notes notes_;
    std::vector<Spool*> ordered_lanes_;
    std::uint64_t appended_ = 0;
    Items items_;
    Rounding rounding_;
    StrayTimes stray_times_;
    Pairing pairing_{catalog.definitions, items_};
    /// For each attribute, the number of the note that has it last.
    std::vector<std::uint64_t> last_use_;
    Nanoseconds first_ = std::numeric_limits<Nanoseconds>::max();
    Nanoseconds last_ = std::numeric_limits<Nanoseconds>::min();
};

} // namespace froom::sources::logs
