#include "sources/paraver/communication.hpp"

#include "sources/paraver/labels.hpp"

#include <unordered_set>

namespace froom::sources::paraver {

struct Communication::Store {
    enum class Call : std::uint8_t { other, mpi, posting };

    /// Sorted.
    io::ScratchArray<End> ends;
    /// Each is one more than the rank, so a root that is never told is UNDEFINED.
    io::ScratchArray<std::uint32_t> roots;
    /// By region.
    std::vector<Call> calls;
};

namespace {

class Weaver final : public Stage {
public:
    using End = Communication::End;
    using Call = Communication::Store::Call;

    Weaver(const Communication::Store& store, std::uint64_t first, std::uint64_t last, EventSink& next)
        : store_(store), at_(first), last_(last), next_(next) {
        load();
    }

    void put(Event& event) override {
        while (end_.time < static_cast<Nanoseconds>(event.time)) {
            weave();
        }
        if (event.type == EventType::Enter) {
            open_.emplace_back(store_.calls[event.fields[0]], event.time);
        } else if (event.type == EventType::Leave) {
            while (end_.time == static_cast<Nanoseconds>(event.time) && belongs_to_ending_call()) {
                weave();
            }
            open_.pop_back();
        } else if (event.type == EventType::MpiCollectiveEnd && event[Field::root] != undefined32) {
            event[Field::root] = store_.roots.get(event[Field::root]) - 1U;
        }
        next_.put(event);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }
    void finish() override {
        while (at_ < last_ && !satisfied()) {
            weave();
        }
    }

private:
    void load() { end_ = at_ < last_ ? store_.ends.get(at_) : End{std::numeric_limits<Nanoseconds>::max()}; }

    [[nodiscard]] bool belongs_to_ending_call() const {
        const auto [call, entered] = open_.back();
        const bool takes_no_time = static_cast<Nanoseconds>(entered) == end_.time;
        return call != Call::other && (end_.kind == End::Kind::receive || takes_no_time ||
                                       (end_.kind == End::Kind::post && call == Call::posting));
    }

    void weave() {
        event_.time = static_cast<Ticks>(end_.time);
        event_.attributes.clear();
        event_.values.clear();
        if (end_.kind != End::Kind::post) {
            const bool is_posted = end_.kind == End::Kind::receive && posted_.erase(end_.order) != 0;
            event_.type = end_.kind == End::Kind::send ? EventType::MpiSend
                                                       : (is_posted ? EventType::MpiIrecv : EventType::MpiRecv);
            event_.fields = {end_.peer, end_.comm.id, end_.tag, end_.bytes, end_.order};
            next_.put(event_);
        } else if (!open_.empty() && open_.back().first == Call::posting) {
            posted_.insert(end_.order);
            event_.type = EventType::MpiIrecvRequest;
            event_.fields = {end_.order};
            next_.put(event_);
        }
        ++at_;
        load();
    }

    const Communication::Store& store_;
    std::uint64_t at_;
    std::uint64_t last_;
    EventSink& next_;
    End end_;
    Event event_;
    std::vector<std::pair<Call, Ticks>> open_;
    std::unordered_set<std::uint64_t> posted_;
};

} // namespace

Communication::Communication(logs::LogBuilder& log) : log_(log), store_(std::make_shared<Store>()) {}

void Communication::add(const End& end) {
    log_.lane_of(end.track);
    log_.reach(end.time);
    if (!end.comm.defined()) {
        log_.flow_peers.insert(end.track);
    }
    ends_.add(end);
}

std::uint32_t Communication::root_slot(Ref<Comm> comm, std::uint64_t number) {
    constexpr std::uint32_t block = 256;
    std::vector<std::uint32_t>& blocks = blocks_[comm.id];
    while (blocks.size() <= number / block) {
        blocks.push_back(std::exchange(slots_, slots_ + block));
    }
    return blocks[number / block] + static_cast<std::uint32_t>(number % block);
}

void Communication::set_root(std::uint32_t slot, std::uint32_t rank) {
    store_->roots.set(slot, rank + 1);
}

Trace Communication::finish(const logs::Format& format, std::optional<Nanoseconds> epoch) {
    const Ref<Comm> flows(log_.catalog.definitions.comms.size());
    std::vector<logs::TrackId> peers(log_.flow_peers.begin(), log_.flow_peers.end());
    log_.tree.sort(peers);
    std::unordered_map<logs::TrackId, std::uint32_t> positions;
    for (const logs::TrackId peer : peers) {
        positions.emplace(peer, static_cast<std::uint32_t>(positions.size()));
    }
    Trace trace = log_.finish(format, epoch);
    for (const Region& region : trace.definitions.regions) {
        using enum Store::Call;
        const bool posts = posts_receives(trace.definitions.strings[region.name]);
        store_->calls.push_back(region.paradigm != OTF2_PARADIGM_MPI ? other : (posts ? posting : mpi));
    }
    std::map<logs::TrackId, std::pair<std::uint64_t, std::uint64_t>> ranges;
    Clock& clock = trace.definitions.clock;
    Span span{clock.offset, clock.offset + clock.length};
    for (auto end = ends_.next(); end;) {
        const logs::TrackId track = end->track;
        const std::uint64_t first = store_->ends.size();
        for (; end && end->track == track; end = ends_.next()) {
            if (!end->comm.defined()) {
                end->comm = flows;
                end->peer = positions.at(logs::TrackId{end->peer});
            }
            span.include(static_cast<Ticks>(end->time));
            store_->ends.push_back(*end);
        }
        ranges[track] = {first, store_->ends.size()};
    }
    clock = clock.covering(span);
    for (const logs::TrackId track : log_.tree.used_tracks()) {
        const std::pair<std::uint64_t, std::uint64_t> range = ranges[track];
        if (range.first != range.second || log_.tree[track].lanes[0]->has_other_events()) {
            Stream& stream = trace.streams.at(log_.tree[track].location.id);
            stream.events = through(stream.events, [store = store_, range](EventSink& next, Findings&) {
                return std::make_unique<Weaver>(*store, range.first, range.second, next);
            });
        }
    }
    return trace;
}

} // namespace froom::sources::paraver
