#include "operators/filter/judge.hpp"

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
            judged.usage.sure.add(Kind::region, call.region.id);
        }
    }

    Judged judged;

private:
    struct ShortCall {
        EventPlace enter;
        std::uint64_t metrics = 0;
        std::uint64_t leave = 0;
    };

    // These two judge the first events of a run, and return how many. They avoid branches on single events.

    std::size_t judge_by_region(std::span<const RegionEvent> run, std::uint64_t position) {
        constexpr std::size_t word = 64;
        run = run.first(std::min(run.size(), word - position % word));
        std::array<RegionEvent, word> staying; // only what is written below is read
        std::uint64_t going = 0;
        std::size_t kept = 0;
        for (std::size_t at = 0; at < run.size(); ++at) {
            const std::uint64_t goes = criteria_.regions.count(run[at].region);
            going |= goes << at;
            staying[kept].region = run[at].region;
            kept += 1 - goes;
        }
        track_.mark_each(position, going);
        judged.usage.sure.add(std::span(staying).first(kept));
        return run.size();
    }

    std::size_t judge_by_duration(std::span<const RegionEvent> run, const EventPlace& place) {
        if (!criteria_.regions.empty()) {
            run = {run.begin(), std::find_if(run.begin(), run.end(), [&](const RegionEvent& event) {
                       return criteria_.regions.has(Ref<Region>(event.region));
                   })};
        }
        short_calls_.resize(std::max(short_calls_.size(), run.size() + 1));
        long_calls_.resize(short_calls_.size());
        ShortCall* short_end = short_calls_.data();
        std::uint32_t* long_end = long_calls_.data();
        const std::size_t done = stack.add_while_nested(
            run, place, [&, least = criteria_.least](const RegionEvent& event, std::size_t at, const OpenCall& call) {
                const unsigned ends = event.leaves();
                const unsigned is_short = event.time - call.entered < least ? 1 : 0;
                *short_end = {call.enter, call.metrics, place.position + at};
                short_end += ends & is_short;
                *long_end = event.region;
                long_end += ends & ~is_short;
            });
        std::for_each(short_calls_.data(), short_end, [&](const ShortCall& call) {
            mark_start(call.enter, call.metrics);
            track_.mark(call.leave);
        });
        std::for_each(long_calls_.data(), long_end,
                      [&](std::uint32_t region) { judged.usage.sure.add(Kind::region, region); });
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
            judged.usage.doubtful.add(Kind::metric, metrics_.back());
        }
        if (event.type != EventType::Enter || !event.attributes.empty()) {
            judged.usage.doubtful.add(event);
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
                judged.usage.doubtful.add(event);
            }
            metrics_.push_back(event[Field::metric]);
            metrics_time_ = event.time;
            return;
        }
        settle_metrics(false);
        judge(event, goes);
        if (goes) {
            judged.lost.add(event.type);
        }
    }

    /// The verdict also holds for the synchronous metrics before the event.
    void judge(Event& event, bool goes) {
        if (!metrics_.empty()) {
            settle_metrics(goes);
        }
        goes ? track_.mark(position_) : judged.usage.sure.add(event);
    }

    [[gnu::noinline]] void settle_metrics(bool go) {
        for (std::uint64_t position = position_ - metrics_.size(); const std::uint64_t metric : metrics_) {
            go ? track_.mark(position++) : judged.usage.sure.add(Kind::metric, metric);
        }
        metrics_.clear();
    }

    const analysis::Survey& survey_;
    const Criteria& criteria_;
    Marks& marks_;
    Marks::Track track_;
    std::uint64_t position_ = 0;
    /// The synchronous metrics just before `position_`.
    std::vector<std::uint64_t> metrics_;
    Ticks metrics_time_ = 0;
    /// The open requests of dropped collectives, whose tests go with them.
    std::set<std::uint64_t> collectives_;
    bool was_short_ = false;
    /// Room for the calls that end in one run; of the long ones, only the regions.
    std::vector<ShortCall> short_calls_;
    std::vector<std::uint32_t> long_calls_;
};

} // namespace

Judged judge(analysis::Survey& survey, const Criteria& criteria, Marks& marks) {
    FilterJudge observer(survey, criteria, marks);
    criteria.least == 0 ? survey.read_flat({&observer}) : survey.read({&observer});
    marks.settle();
    return std::move(observer.judged);
}

} // namespace froom::operators::filtering
