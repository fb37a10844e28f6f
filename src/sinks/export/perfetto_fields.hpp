#pragma once

// The numbers of the fields of Perfetto's messages that we write, from protos/perfetto/trace.

#include <cstdint>

namespace froom::sinks::data::perfetto {

// clang-format off
namespace trace { enum : std::uint32_t { packet = 1 }; }
namespace packet {
enum : std::uint32_t { clock_snapshot = 6, timestamp = 8, sequence_id = 10, track_event = 11, interned_data = 12,
                       sequence_flags = 13, trace_config = 33, defaults = 59, track_descriptor = 60 };
inline constexpr std::uint32_t state_cleared = 1;
}
namespace defaults { enum : std::uint32_t { track_event = 11, clock_id = 58, track_uuid = 11 }; }
namespace config { enum : std::uint32_t { session_name = 22 }; }
namespace snapshot { enum : std::uint32_t { clocks = 1 }; }
namespace clock {
enum : std::uint32_t { id = 1, timestamp = 2, is_incremental = 3 };
/// The ids from `first_private` belong to one sequence of packets.
inline constexpr std::uint32_t realtime = 1, boottime = 6, first_private = 64, private_count = 64;
}
namespace track {
enum : std::uint32_t { uuid = 1, name = 2, parent_uuid = 5, counter = 8, child_ordering = 11, sibling_order_rank = 12,
                       sibling_merge_behavior = 15 };
inline constexpr std::int32_t ordered_by_rank = 3, never_merged = 2;
}
namespace event {
enum : std::uint32_t { category_iids = 3, debug_annotations = 4, type = 9, name_iid = 10, track_uuid = 11,
                       counter_value = 30, double_counter_value = 44, flow_ids = 47, terminating_flow_ids = 48 };
enum class Type : std::uint8_t { slice_begin = 1, slice_end = 2, instant = 3, counter = 4 };
}
namespace annotation {
enum : std::uint32_t { name_iid = 1, uint_value = 3, int_value = 4, double_value = 5, string_value_iid = 17 };
}
namespace interned {
enum : std::uint32_t { categories = 1, event_names = 2, annotation_names = 3, annotation_strings = 29 };
/// Of each entry.
inline constexpr std::uint32_t iid = 1, text = 2;
}
// clang-format on

} // namespace froom::sinks::data::perfetto
