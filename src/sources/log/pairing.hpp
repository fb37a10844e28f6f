#pragma once

#include "io/scratch.hpp"
#include "model/definitions.hpp"
#include "sources/log/item.hpp"

#include <set>

namespace froom::sources::logs {

/// A record that means something only together with others of the same key.
struct Edge {
    enum class Kind : std::uint8_t {
        begin,       ///< of a slice; `subject` is its region
        begin_apart, ///< the same, but it nests only with slices of its key
        end,         ///< of the innermost slice, or the innermost whose name is the string `subject`
        end_all,
        mark,       ///< an instant within the open slice; `subject` is its parameter and `detail` its string
        flow_start, ///< `detail` is the number of bytes; `subject` is the name, if any, that all parts must share
        flow_step,
        flow_end,
    };

    Digest key;
    Nanoseconds time = 0;
    Note note{};
    std::uint64_t detail = 0;
    TrackId track{};
    std::uint32_t subject = undefined32;
    Kind kind{};
    /// Its place in the file, set by Pairing.
    std::uint32_t order = 0;

    [[nodiscard]] bool is_flow() const { return kind >= Kind::flow_start; }
    [[nodiscard]] std::uint64_t bucket() const { return key.low; }

    friend bool operator<(const Edge& a, const Edge& b) {
        if (a.key != b.key) {
            return a.key < b.key;
        }
        if (a.is_flow() && a.subject != b.subject) {
            return a.subject > b.subject; // those without a name come first
        }
        if (a.time != b.time) {
            return a.time < b.time;
        }
        return a.is_flow() && a.kind != b.kind ? a.kind < b.kind : a.order < b.order;
    }
};

/// Joins edges, which may come in any order, into slices and messages. Flows and slices must not share a key.
class Pairing {
public:
    struct Outcome {
        std::uint64_t unfinished_slices = 0;
        std::uint64_t stray_ends = 0;
        std::uint64_t unreceived = 0;
        std::uint64_t unsent = 0;
        std::uint64_t backward_messages = 0;
        /// The tracks that have messages. A message names its peer by its track.
        std::set<TrackId> peers;
    };

    Pairing(const Definitions& definitions, Items& items) : definitions_(definitions), items_(items) {}

    void add(Edge edge);
    void add_message(const Edge& from, const Edge& to);
    Family new_family() { return Family{++families_}; }

    /// Adds the results to the items. Slices that are still open end at `last`. With `fan_out`, a flow that has
    /// arrived may arrive again elsewhere.
    Outcome finish(Nanoseconds last, bool fan_out);

private:
    struct Open {
        Item slice;
        std::uint32_t order = 0;
    };

    void pair(io::ExternalSort<Edge>& edges, Nanoseconds last);
    void take(const Edge& edge);
    std::vector<Open>::iterator slice_of(const Edge& edge, std::uint32_t name);
    [[nodiscard]] bool is_named(const Item& slice, std::uint32_t name) const;
    void end_slice(const Edge& edge);
    void end_all(Nanoseconds time, Note note);
    void close(Item slice, Nanoseconds time, Note note);
    void take_flow(const Edge& edge);
    void pair_flows();

    const Definitions& definitions_;
    Items& items_;
    io::ExternalSort<Edge> edges_;
    /// The flows of keys under which only some have a name. They are paired last, without their names.
    io::ExternalSort<Edge> partly_named_;
    std::uint32_t added_ = 0;
    std::uint32_t families_ = 0;
    std::uint32_t messages_ = 0;
    /// How many more ends than begins the log has.
    std::int64_t surplus_ends_ = 0;
    bool fan_out_ = true;
    Outcome outcome_;

    /// Of the key at hand.
    std::vector<Open> open_;
    bool is_partly_named_ = false;
    /// Of the key and name at hand: all parts of flows, and the starts again. The arrays are used over and over.
    io::ScratchArray<Edge> flows_;
    io::ScratchArray<Edge> starts_;
    std::uint64_t flow_count_ = 0;
    std::uint64_t start_count_ = 0;
    std::uint32_t flow_name_ = undefined32;
};

} // namespace froom::sources::logs
