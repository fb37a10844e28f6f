#include "sinks/export/format.hpp"
#include "sinks/export/joined_file.hpp"
#include "sinks/export/perfetto_fields.hpp"
#include "sinks/export/perfetto_tracks.hpp"

#include <protozero/buffer_string.hpp>
#include <protozero/pbf_writer.hpp>

namespace froom::sinks::data {
namespace perfetto {
namespace {

using protozero::pbf_writer;

/// Perfetto's TrackEvent packets. Each location starts its sequence of packets anew, with its track as the default, a
/// clock that counts from the previous packet, and each text once. So its bytes do not depend on any other.
class PerfettoFormat final : public TimelineFormat {
public:
    PerfettoFormat(const Legend& legend, const Strings& texts, JoinedFile& file)
        : legend_(legend), texts_(texts), file_(file) {}

    void header() override {
        put_packet_with([&](pbf_writer& whole) {
            pbf_writer(whole, packet::trace_config).add_string(config::session_name, std::string(format_name));
        });
        if (legend_.origin_wall_clock.value_or(0) > 0) {
            put_snapshot(clock::realtime, static_cast<std::uint64_t>(*legend_.origin_wall_clock));
        }
        for (const TrackDescriptor& track : track_tree(legend_.catalog)) {
            put_packet(track.packet(sequence_));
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
    }

    void enter(const Slice& call) override {
        if (!call.arguments.empty() || !call.arrows.empty()) {
            return put_slice(event::Type::slice_begin, location_, call);
        }
        const std::uint32_t category = intern(categories_, call.category);
        const std::uint32_t name = intern(names_, call.name);
        put_short_event(call.start, event::Type::slice_begin, [&](char* to) {
            return put_number(put_number(to, event::category_iids, category), event::name_iid, name);
        });
    }
    void leave(Ticks time) override {
        put_short_event(time, event::Type::slice_end, [](char* to) { return to; });
    }
    void mark(Track track, const Slice& mark) override { put_slice(event::Type::instant, track.location, mark); }
    void describe_arrow(const Slice& /*end*/) override {}

    void sample(Ticks time, std::uint64_t metric, Ref<String> name, double value) override {
        start_sequence();
        const auto [counter, is_new] =
            counters_.try_emplace(metric, uuid_of_location(location_) + 1 + counters_.size());
        if (is_new) {
            put_packet(TrackDescriptor{counter->second, uuid_of_location(location_), std::string(texts_[name]),
                                       static_cast<std::uint32_t>(metric), true}
                           .packet(sequence_));
        }
        pbf_writer fields = begin_event(event::Type::counter);
        fields.add_uint64(event::track_uuid, counter->second);
        fields.add_double(event::double_counter_value, value);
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
        return to + protozero::add_varint_to_buffer(to, number);
    }

    /// Nearly all packets are these, and shorter than 128 bytes, so a length is one byte that is filled in afterwards.
    template <class PutFields>
    void put_short_event(Ticks time, event::Type type, PutFields put_fields) {
        const auto open = [](char* to, std::uint32_t field) {
            *to = static_cast<char>(field << 3U | 2U);
            return to + 2;
        };
        constexpr std::size_t most_bytes = 64;
        char* const whole = open(file_.room(most_bytes), trace::packet);
        char* to = put_number(whole, packet::timestamp, advance(time));
        char* const inner = open(put_number(to, packet::sequence_id, sequence_), packet::track_event);
        to = put_fields(put_number(inner, event::type, static_cast<std::uint8_t>(type)));
        inner[-1] = static_cast<char>(to - inner);
        whole[-1] = static_cast<char>(to - whole);
        file_.written(to);
        file_.flush_if_full();
    }

    std::uint64_t advance(Ticks time) {
        const std::uint64_t before = std::exchange(now_, legend_.time(time));
        return now_ - before;
    }

    void put_packet(std::string_view packet) {
        char* to = file_.room(packet.size() + 1 + protozero::max_varint_length);
        *to++ = static_cast<char>(trace::packet << 3U | 2U);
        to += protozero::add_varint_to_buffer(to, packet.size());
        file_.written(std::copy(packet.begin(), packet.end(), to));
        file_.flush_if_full();
    }

    /// `fill(pbf_writer&)` adds all but the sequence.
    template <class Fill>
    void put_packet_with(Fill fill) {
        packet_.clear();
        pbf_writer whole(packet_);
        whole.add_uint32(packet::sequence_id, sequence_);
        fill(whole);
        put_packet(packet_);
    }

    /// Says what a clock shows at the time 0.
    void put_snapshot(std::uint32_t id, std::uint64_t reading) {
        put_packet_with([&](pbf_writer& whole) {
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
        put_packet_with([&](pbf_writer& whole) {
            whole.add_uint32(packet::sequence_flags, packet::state_cleared);
            pbf_writer values(whole, packet::defaults);
            values.add_uint32(defaults::clock_id, own_clock);
            pbf_writer(values, defaults::track_event).add_uint64(defaults::track_uuid, uuid_of_location(location_));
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
        put_packet_with([&](pbf_writer& whole) {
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
        put_packet_with([&](pbf_writer& whole) {
            whole.add_uint64(packet::timestamp, advance(time));
            whole.add_message(packet::track_event, event_);
        });
    }

    void put_slice(event::Type type, std::uint32_t location, const Slice& slice) {
        pbf_writer fields = begin_event(type);
        fields.add_uint64(event::category_iids, intern(categories_, slice.category));
        fields.add_uint64(event::name_iid, intern(names_, slice.name));
        if (location != location_) {
            fields.add_uint64(event::track_uuid, uuid_of_location(location));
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
