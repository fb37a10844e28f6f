#pragma once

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
        flow_start, ///< `detail` is the number of bytes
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

    [[nodiscard]] bool is_flow() const { return kind >= Kind::flow_start; }

    friend bool operator<(const Edge& a, const Edge& b) {
        if (a.key != b.key) {
            return a.key < b.key;
        }
        if (a.time != b.time) {
            return a.time < b.time;
        }
        return a.is_flow() && a.kind != b.kind ? a.kind < b.kind : a.note < b.note;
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

    void add(const Edge& edge) { edges_.add(edge); }
    Family new_family() { return Family{++families_}; }

    /// Adds the results to the items. Slices that are still open end at `last`, with the note `at_last`.
    Outcome finish(Nanoseconds last, Note at_last);

private:
    void take(const Edge& edge);
    void end_slice(const Edge& edge);
    void end_all(Nanoseconds time, Note note);
    void close(Item slice, Nanoseconds time, Note note);
    void pair_flows();
    void add_message(const Edge& from, const Edge& to);

    const Definitions& definitions_;
    Items& items_;
    io::ExternalSort<Edge> edges_;
    std::uint32_t families_ = 0;
    std::uint32_t messages_ = 0;
    Outcome outcome_;
    /// Of the key at hand.
    std::vector<Item> open_;
    std::vector<Edge> flows_;
};

} // namespace froom::sources::logs
