#include "sinks/export/format.hpp"
#include "sinks/export/joined_file.hpp"
#include "sinks/export/perfetto_fields.hpp"
#include "sinks/export/perfetto_tracks.hpp"

#include <protozero/buffer_string.hpp>
#include <protozero/pbf_writer.hpp>

#include <array>
#include <cstring>

namespace froom::sinks::data {
namespace perfetto {
namespace {

using protozero::pbf_writer;

/// Perfetto's TrackEvent packets. Each location starts its sequence of packets anew, with its track as the default, a
/// clock that counts from the previous packet, and each text once. So its bytes do not depend on any other.
class PerfettoFormat final : public TimelineFormat {
public:
    /// Collective.
    PerfettoFormat(const Legend& legend, const Strings& texts, JoinedFile& file)
        : legend_(legend), texts_(texts),
          file_(file), uuids_{legend.context.world.broadcast(std::uint64_t{legend.catalog.locations.size()})} {}

    void header() override {
        put_packet([&](pbf_writer& whole) {
            pbf_writer(whole, packet::trace_config).add_string(config::session_name, std::string(format_name));
        });
        if (legend_.origin_wall_clock.value_or(0) > 0) {
            put_snapshot(clock::realtime, static_cast<std::uint64_t>(*legend_.origin_wall_clock));
        }
        for (const TrackDescriptor& track : track_tree(legend_.catalog)) {
            put_track(track);
        }
    }

    /// A clock must not go back, so each location has its own. Sharing the sequence keeps its id short.
    void begin(Track track) override {
        file_.begin(std::uint64_t{track.location} + 1);
        location_ = track.location;
        sequence_ = 1 + location_ / clock::private_count;
        has_begun_ = false;
        now_ = 0;
        for (Interning* table : {&categories_, &names_, &argument_names_, &strings_}) {
            for (const Ref<String> text : std::exchange(table->used, {})) {
                table->iids[text.id] = 0;
            }
        }
        counters_.clear();
        for (const std::size_t slot : std::exchange(used_tails_, {})) {
            tails_[slot] = {};
        }
        tails_[0] = tail_with(0, 0);
    }

    void enter(const Slice& call) override {
        if (!call.arguments.empty() || !call.arrows.empty()) {
            return put_slice(event::Type::slice_begin, location_, call);
        }
        put_short_event(call.start, tail_of_enter({call.name, call.category}));
    }
    void leave(Ticks time) override { put_short_event(time, tails_[0]); }
    void run(const PlainCalls& calls) override {
        tails_.resize(calls.labels.size() + 1);
        for (const RegionEvent& event : calls.events) {
            const std::size_t slot = (calls.label_of(event) + 1) * (1 - event.leaves());
            if (tails_[slot].size == 0) [[unlikely]] {
                tails_[slot] = tail_of_enter(calls.labels[slot - 1]);
                used_tails_.push_back(slot);
            }
            put_short_event(event.time, tails_[slot]);
        }
    }
    void mark(Track track, const Slice& mark) override { put_slice(event::Type::instant, track.location, mark); }
    void describe_arrow(const Slice& /*end*/) override {}

    void sample(Ticks time, std::uint64_t metric, Ref<String> name, double value) override {
        start_sequence();
        const auto [counter, is_new] = counters_.try_emplace(metric, uuids_.of_counter(location_, counters_.size()));
        if (is_new) {
            put_track({counter->second, uuids_.of_location(location_), std::string(texts_[name]),
                       static_cast<std::uint32_t>(metric), true});
        }
        pbf_writer fields = begin_event(event::Type::counter);
        fields.add_uint64(event::track_uuid, counter->second);
        if (value >= 0 && value < 0x1p53 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
            fields.add_int64(event::counter_value, static_cast<std::int64_t>(value));
        } else {
            fields.add_double(event::double_counter_value, value);
        }
        end_event(time);
    }

    void end(const std::string& /*label*/) override {}

private:
    /// The texts of one kind that the location has defined.
    struct Interning {
        std::uint32_t field = 0;
        std::vector<std::uint32_t> iids; // by text; 0 for none
        std::vector<Ref<String>> used;
    };

    /// For the fields below 16, whose key is one byte.
    static char* put_number(char* to, std::uint32_t field, std::uint64_t number) {
        *to++ = static_cast<char>(field << 3U);
        if (number < 1U << 14U) { // one byte or two, which the processor cannot foresee
            const auto more = static_cast<unsigned>(number >= 0x80);
            to[0] = static_cast<char>(number | more << 7U);
            to[1] = static_cast<char>(number >> 7U);
            return to + 1 + more;
        }
        return to + protozero::add_varint_to_buffer(to, number);
    }

    /// What follows the time in the packet of a plain Enter or Leave.
    struct Tail {
        std::array<char, 31> bytes{};
        std::uint8_t size = 0;
    };

    /// Without a name, it ends a slice.
    [[nodiscard]] Tail tail_with(std::uint32_t category, std::uint32_t name) const {
        Tail tail;
        char* const inner =
            open_message(put_number(tail.bytes.data(), packet::sequence_id, sequence_), packet::track_event);
        const auto type = name == 0 ? event::Type::slice_end : event::Type::slice_begin;
        char* to = put_number(inner, event::type, static_cast<std::uint8_t>(type));
        if (name != 0) {
            to = put_number(put_number(to, event::category_iids, category), event::name_iid, name);
        }
        inner[-1] = static_cast<char>(to - inner);
        tail.size = static_cast<std::uint8_t>(to - tail.bytes.data());
        return tail;
    }
    [[gnu::noinline]] Tail tail_of_enter(RegionLabel label) {
        const std::uint32_t category = intern(categories_, label.category);
        return tail_with(category, intern(names_, label.name));
    }

    /// For one shorter than 128 bytes, whose length is the one byte before the result, and is filled in afterwards.
    static char* open_message(char* to, std::uint32_t field) {
        *to = static_cast<char>(field << 3U | 2U);
        return to + 2;
    }

    /// Nearly all packets are these.
    [[gnu::always_inline]] void put_short_event(Ticks time, const Tail& tail) {
        const std::uint64_t distance = advance(time);
        char* const whole = open_message(file_.room(2 * sizeof tail), trace::packet);
        char* to = put_number(whole, packet::timestamp, distance);
        std::memcpy(to, &tail, sizeof tail);
        to += tail.size;
        whole[-1] = static_cast<char>(to - whole);
        file_.written(to);
        file_.flush_if_full();
    }

    std::uint64_t advance(Ticks time) {
        const std::uint64_t before = std::exchange(now_, legend_.time(time));
        return now_ - before;
    }

    /// `fill(pbf_writer&)` adds all but the sequence.
    template <class Fill>
    void put_packet(Fill fill) {
        packet_.clear();
        pbf_writer whole(packet_);
        whole.add_uint32(packet::sequence_id, sequence_);
        fill(whole);

        char* to = file_.room(packet_.size() + 1 + protozero::max_varint_length);
        *to++ = static_cast<char>(trace::packet << 3U | 2U);
        to += protozero::add_varint_to_buffer(to, packet_.size());
        file_.written(std::copy(packet_.begin(), packet_.end(), to));
        file_.flush_if_full();
    }

    void put_track(const TrackDescriptor& descriptor) {
        put_packet([&](pbf_writer& whole) {
            pbf_writer fields(whole, packet::track_descriptor);
            fields.add_uint64(track::uuid, descriptor.uuid);
            fields.add_string(track::name, descriptor.name.empty() ? "(unnamed)" : descriptor.name);
            if (descriptor.parent != 0) {
                fields.add_uint64(track::parent_uuid, descriptor.parent);
            }
            fields.add_uint32(track::sibling_order_rank, descriptor.order);
            if (descriptor.is_counter) {
                fields.add_message(track::counter, "", 0);
            } else {
                fields.add_enum(track::child_ordering, track::ordered_by_rank);
                fields.add_enum(track::sibling_merge_behavior, track::never_merged);
            }
        });
    }

    /// Says what a clock shows at the time 0.
    void put_snapshot(std::uint32_t id, std::uint64_t reading) {
        put_packet([&](pbf_writer& whole) {
            pbf_writer clocks(whole, packet::clock_snapshot);
            for (const std::uint32_t each : {clock::boottime, id}) {
                pbf_writer one(clocks, snapshot::clocks);
                one.add_uint32(clock::id, each);
                one.add_uint64(clock::timestamp, each == id ? reading : 0);
                one.add_bool(clock::is_incremental, each >= clock::first_private);
            }
        });
    }

    /// Before the location's first text or counter, which any event needs.
    void start_sequence() {
        if (std::exchange(has_begun_, true)) {
            return;
        }
        const std::uint32_t own_clock = clock::first_private + location_ % clock::private_count;
        put_packet([&](pbf_writer& whole) {
            whole.add_uint32(packet::sequence_flags, packet::state_cleared);
            pbf_writer values(whole, packet::defaults);
            values.add_uint32(defaults::clock_id, own_clock);
            pbf_writer(values, defaults::track_event).add_uint64(defaults::track_uuid, uuids_.of_location(location_));
        });
        put_snapshot(own_clock, 0);
    }

    std::uint32_t intern(Interning& table, Ref<String> text) {
        return text.id < table.iids.size() && table.iids[text.id] != 0 ? table.iids[text.id] : define(table, text);
    }

    [[gnu::noinline]] std::uint32_t define(Interning& table, Ref<String> text) {
        start_sequence();
        table.iids.resize(texts_.size());
        table.used.push_back(text);
        const auto iid = table.iids[text.id] = static_cast<std::uint32_t>(table.used.size());
        put_packet([&](pbf_writer& whole) {
            pbf_writer data(whole, packet::interned_data);
            pbf_writer entry(data, table.field);
            entry.add_uint64(interned::iid, iid);
            entry.add_string(interned::text, texts_[text].data(), texts_[text].size());
        });
        return iid;
    }

    pbf_writer begin_event(event::Type type) {
        event_.clear();
        pbf_writer fields(event_);
        fields.add_enum(event::type, static_cast<std::int32_t>(type));
        return fields;
    }
    void end_event(Ticks time) {
        put_packet([&](pbf_writer& whole) {
            whole.add_uint64(packet::timestamp, advance(time));
            whole.add_message(packet::track_event, event_);
        });
    }

    void put_slice(event::Type type, std::uint32_t location, const Slice& slice) {
        pbf_writer fields = begin_event(type);
        fields.add_uint64(event::category_iids, intern(categories_, slice.category));
        fields.add_uint64(event::name_iid, intern(names_, slice.name));
        if (location != location_) {
            fields.add_uint64(event::track_uuid, uuids_.of_location(location));
        }
        for (const Arrow arrow : slice.arrows) {
            fields.add_fixed64(arrow.starts ? event::flow_ids : event::terminating_flow_ids, arrow.id);
        }
        for (const Argument& argument : slice.arguments) {
            if (argument.value.type != OTF2_TYPE_NONE) {
                pbf_writer entry(fields, event::debug_annotations);
                put_argument(entry, argument);
            }
        }
        end_event(slice.start);
    }

    void put_argument(pbf_writer& entry, const Argument& argument) {
        const Value value = argument.value;
        entry.add_uint64(annotation::name_iid, intern(argument_names_, argument.name));
        if (value.type == OTF2_TYPE_STRING) {
            entry.add_uint64(annotation::string_value_iid, intern(strings_, Ref<String>(value.bits)));
        } else if (value.type <= OTF2_TYPE_UINT64) {
            entry.add_uint64(annotation::uint_value, value.bits);
        } else if (value.type == OTF2_TYPE_INT64) {
            entry.add_int64(annotation::int_value, static_cast<std::int64_t>(value.bits));
        } else if (value.type < OTF2_TYPE_INT64) {
            entry.add_int64(annotation::int_value, static_cast<std::int64_t>(*value.number()));
        } else {
            entry.add_double(annotation::double_value, value.number().value_or(0));
        }
    }

    const Legend& legend_;
    const Strings& texts_;
    JoinedFile& file_;
    TrackIds uuids_;
    std::vector<Tail> tails_{1}; // that of a Leave, and then by label
    std::vector<std::size_t> used_tails_;
    std::uint32_t location_ = 0;
    std::uint32_t sequence_ = 1;
    bool has_begun_ = false;
    std::uint64_t now_ = 0;
    Interning categories_{interned::categories, {}, {}};
    Interning names_{interned::event_names, {}, {}};
    Interning argument_names_{interned::annotation_names, {}, {}};
    Interning strings_{interned::annotation_strings, {}, {}};
    std::map<std::uint64_t, std::uint64_t> counters_; // uuids by metric
    Bytes packet_;
    Bytes event_;
};

} // namespace
} // namespace perfetto

std::unique_ptr<TimelineFormat> perfetto_format(const Legend& legend, const Strings& texts, JoinedFile& file) {
    return std::make_unique<perfetto::PerfettoFormat>(legend, texts, file);
}

} // namespace froom::sinks::data
