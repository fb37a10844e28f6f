#pragma once

#include "model/id_map.hpp"
#include "model/stream.hpp"

namespace froom {

/// How the ranks in events move, for the communicators or windows whose groups have GLOBAL_MEMBERS.
struct RankShifts {
    IdMap by_owner;
    /// Sorted (owner, location): the side of an InterComm whose peers are in a group without the flag.
    std::vector<std::pair<std::uint64_t, std::uint64_t>> exempt;
    FROOM_FIELDS(by_owner, exempt)

    [[nodiscard]] std::uint64_t operator()(std::uint64_t owner, std::uint64_t location) const;
};

/// What takes the events of one input into the merged trace. All keys are the ids in the input's files.
struct Translation {
    std::string label;
    std::array<IdMap, event_kinds> ids;
    RankShifts comm_ranks;
    RankShifts window_ranks;
    TimeMap time;
    FROOM_FIELDS(label, ids, comm_ranks, window_ranks, time)

    const IdMap& operator[](Kind kind) const { return ids[index_of(kind)]; }
    [[nodiscard]] bool shifts_ranks() const { return !comm_ranks.by_owner.empty() || !window_ranks.by_owner.empty(); }
};

/// Applies a translation to the events of one location, in order, and counts what it has to repair.
class Translator {
public:
    /// `location` is the id in the input. The translation must outlive this.
    Translator(const Translation& translation, std::uint64_t location)
        : translation_(translation), location_(location) {}

    void translate(Event& event) {
        const bool is_metric = event.type == EventType::Metric;
        if ((is_metric || is_on_region(event.type)) && event.attributes.empty() &&
            translation_.time.in_reach(event.time)) [[likely]] {
            const std::uint64_t id = translation_[is_metric ? Kind::metric : Kind::region](event.fields[0]);
            const Ticks time = translation_.time.within_reach(event.time);
            if (id != undefined64 && time >= latest_) [[likely]] {
                event.fields[0] = id;
                event.time = latest_ = time;
                return;
            }
        }
        translate_any(event);
    }
    void report(Findings& findings) const;

    /// For the paths that translate Enter and Leave by themselves.
    [[nodiscard]] const Translation& translation() const { return translation_; }
    [[nodiscard]] Ticks latest() const { return latest_; }
    void set_latest(Ticks time) { latest_ = time; }

private:
    void translate_any(Event& event);
    Ticks translate_time(Ticks time);
    void shift_rank(Event& event) const;
    void drop_repeated_attributes(Event& event);

    const Translation& translation_;
    std::uint64_t location_;
    Ticks latest_ = 0;
    std::uint64_t dangling_ = 0;
    std::uint64_t held_ = 0;
    std::uint64_t out_of_range_ = 0;
    std::uint64_t repeated_ = 0;
};

class TranslatingSink final : public EventSink {
public:
    TranslatingSink(const Translation& translation, std::uint64_t location, EventSink& next)
        : translator(translation, location), next_(next) {}

    void put(Event& event) override {
        translator.translate(event);
        next_.put(event);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

    Translator translator;

private:
    EventSink& next_;
};

/// The events of `source`, translated. The translation's time map may change between readings.
std::shared_ptr<const EventSource> translated(std::shared_ptr<const EventSource> source,
                                              std::shared_ptr<const Translation> translation, std::uint64_t location);

/// The text under which references to nothing are counted, in events and definitions alike.
inline constexpr std::string_view dangling_references = "references to nothing, now UNDEFINED";

} // namespace froom
