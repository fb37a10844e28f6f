#include "operators/filter/judge.hpp"

#include "operators/filter/enclosed_calls.hpp"

#include <set>

namespace froom::operators::filtering {
namespace {

/// The stack is followed only for the durations.
class FilterJudge final : public analysis::StackObserver<FilterJudge> {
public:
    FilterJudge(const analysis::Survey& survey, const Criteria& criteria, Marks& marks)
        : StackObserver(survey), survey_(survey), criteria_(criteria), marks_(marks) {}

    void begin(const Stream& stream) override {
        track_ = marks_.begin(stream.location);
        collectives_.clear();
    }

    void event(Event& event, const EventPlace& place) override {
        position_ = place.position;
        if (!metrics_.empty() && event.time != metrics_time_) {
            settle_metrics(false);
        }
        was_short_ = false;
        if (criteria_.least != 0) {
            StackObserver::event(event, place);
        }
        if (enters(event) && criteria_.least != 0 && !unwanted(event)) {
            postpone(event);
        } else if (enters(event) || leaves(event) || event.type == EventType::CallingContextSample) {
            judge(event, was_short_ || unwanted(event));
        } else {
            other(event);
        }
    }

    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        for (std::size_t at = 0, done = 0; at < run.size(); at += done, done = 0) {
            const EventPlace here = place.at(place.position + at);
            if (metrics_.empty() && !criteria_.types.has(EventType::Enter)) {
                done = criteria_.least == 0 ? judge_by_region(run.subspan(at), here.position)
                                            : judge_by_duration(run.subspan(at), here);
            }
            if (done == 0) {
                Observer::run(run.subspan(at, ++done), here); // NOLINT(bugprone-parent-virtual-call)
            }
        }
    }

    void end(const EventPlace& place) override {
        position_ = place.position;
        settle_metrics(false);
        StackObserver::end(place);
        marks_.end(place.position);
    }

    void opened(OpenCall& call) const {
        call.metrics = call.resumed ? call.metrics : static_cast<std::uint16_t>(metrics_.size());
    }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        if (ending == Ending::left && end - call.entered < criteria_.least) {
            was_short_ = true;
            mark_start(call.enter, call.metrics);
        } else if (ending != Ending::suspended) {
            lost(call);
        }
    }
    /// A call without a Leave has no duration, and stays.
    void lost(const OpenCall& call) {
        if (!criteria_.regions.has(call.region) && !criteria_.types.has(EventType::Enter)) {
            judged_.usage.sure.add(Kind::region, call.region.id);
        }
    }

    Judged finish(std::size_t regions) && {
        for (std::size_t id = 0; id < regions; ++id) {
            if (called_.has(Kind::region, id) && criteria_.regions.count(id) == 0) {
                judged_.usage.sure.add(Kind::region, id);
            }
        }
        return std::move(judged_);
    }

private:
    static constexpr std::size_t word = 64;

    // These two judge the first events of a run, and return how many. They avoid branches on single events.

    std::size_t judge_by_region(std::span<const RegionEvent> run, std::uint64_t position) {
        run = run.first(std::min(run.size(), word - position % word));
        std::uint64_t going = 0;
        for (std::size_t at = run.size(); at-- != 0;) {
            going = 2 * going + criteria_.regions.count(run[at].region);
        }
        track_.mark_each(position, going);
        called_.add(run);
        return run.size();
    }

    std::size_t judge_by_duration(std::span<const RegionEvent> run, const EventPlace& place) {
        run = run.first(std::min(run.size(), longest_enclosing_run));
        if (!criteria_.regions.empty()) {
            run = {run.begin(), std::find_if(run.begin(), run.end(), [&](const RegionEvent& event) {
                       return criteria_.regions.has(Ref<Region>(event.region));
                   })};
        }
        if (!run.empty() && run.front().leaves() != 0) {
            was_short_ = false;
            stack.add(run.first(1), place, *this);
            was_short_ ? track_.mark(place.position) : called_.add(run.first(1));
            return 1;
        }
        // Only what is written below is read. An Enter is written again by its Leave, and is 0 until then.
        std::array<std::uint32_t, longest_enclosing_run> going;
        std::array<RegionEvent, longest_enclosing_run + 1> long_calls;
        std::size_t kept = 0;
        const auto step = [&, run, least = criteria_.least](const RegionEvent& event, std::size_t at,
                                                            std::size_t enter) {
            const unsigned is_short = event.time - run[enter].time < least ? 1 : 0;
            going[at] = going[at - (at - enter) * event.leaves()] = event.leaves() & is_short;
            long_calls[kept].region = event.region;
            kept += event.leaves() & ~is_short;
        };
        const std::size_t done = add_past_enclosed_calls(stack, run, place, *this, step);
        for (std::size_t first = 0, end = 0; first < done; first = end) {
            end = std::min<std::size_t>(done, first + word - (place.position + first) % word);
            std::uint64_t bits = 0;
            for (std::size_t at = end; at-- != first;) {
                bits = 2 * bits + going[at];
            }
            track_.mark_each(place.position + first, bits);
        }
        called_.add(std::span(long_calls).first(kept));
        return done;
    }

    void mark_start(const EventPlace& enter, std::uint64_t metrics) {
        for (std::uint64_t position = enter.position - metrics; position <= enter.position; ++position) {
            marks_.mark(enter.at(position));
        }
    }

    [[nodiscard]] bool unwanted(const Event& event) const {
        return criteria_.types.has(event.type) || criteria_.regions.has(survey_.contexts.region_of(event));
    }

    /// For an Enter that waits for its Leave.
    void postpone(Event& event) {
        for (; !metrics_.empty(); metrics_.pop_back()) {
            judged_.usage.doubtful.add(Kind::metric, metrics_.back());
        }
        if (event.type != EventType::Enter || !event.attributes.empty()) {
            judged_.usage.doubtful.add(event);
        }
    }

    [[gnu::noinline]] void other(Event& event) {
        const bool goes = criteria_.types.has(event.type) ||
                          (event.type == EventType::MpiRequestTest && collectives_.contains(event[Field::request_id]));
        if (goes && event.type == EventType::NonBlockingCollectiveRequest) {
            collectives_.insert(event[Field::request_id]);
        } else if (goes && event.type == EventType::NonBlockingCollectiveComplete) {
            collectives_.erase(event[Field::request_id]);
        }
        if (!goes && survey_.metrics.is_synchronous(event)) {
            if (!event.attributes.empty()) {
                judged_.usage.doubtful.add(event);
            }
            metrics_.push_back(event[Field::metric]);
            metrics_time_ = event.time;
            return;
        }
        settle_metrics(false);
        judge(event, goes);
        if (goes) {
            judged_.lost.add(event.type);
        }
    }

    /// The verdict also holds for the synchronous metrics before the event.
    void judge(Event& event, bool goes) {
        if (!metrics_.empty()) {
            settle_metrics(goes);
        }
        goes ? track_.mark(position_) : judged_.usage.sure.add(event);
    }

    [[gnu::noinline]] void settle_metrics(bool go) {
        for (std::uint64_t position = position_ - metrics_.size(); const std::uint64_t metric : metrics_) {
            go ? track_.mark(position++) : judged_.usage.sure.add(Kind::metric, metric);
        }
        metrics_.clear();
    }

    const analysis::Survey& survey_;
    const Criteria& criteria_;
    Marks& marks_;
    Marks::Track track_;
    Judged judged_;
    std::uint64_t position_ = 0;
    /// The synchronous metrics just before `position_`.
    std::vector<std::uint64_t> metrics_;
    Ticks metrics_time_ = 0;
    /// The open requests of dropped collectives, whose tests go with them.
    std::set<std::uint64_t> collectives_;
    bool was_short_ = false;
    /// The regions of plain calls that stay unless their region is unwanted.
    analysis::Usage called_;
};

} // namespace

Judged judge(analysis::Survey& survey, const Criteria& criteria, Marks& marks) {
    FilterJudge observer(survey, criteria, marks);
    criteria.least == 0 ? survey.read_flat({&observer}) : survey.read({&observer});
    marks.settle();
    return std::move(observer).finish(survey.world.broadcast(survey.trace.definitions.regions.size()));
}

} // namespace froom::operators::filtering
