#include "analysis/overview/overview.hpp"

#include "analysis/overview/meet.hpp"

namespace froom::analysis::overview {
namespace {

/// Decides what the time of one location after another counts as, and hands that and its events to the panels.
///
/// A call's mark holds its own routine in the upper half, and in the lower the one that its time counts for.
class PanelFeeder final : public StackObserver<PanelFeeder> {
public:
    PanelFeeder(const Survey& survey, const Frame& frame, Findings& findings)
        : StackObserver(survey), timeline(frame), hotspots(frame.sections), traffic(survey, frame),
          metrics(survey, frame), times(frame.sections.panels()), survey_(survey), frame_(frame), findings_(findings),
          piece_(frame.axis.pieces().front()) {
        for (const Routine routine : frame.routines.of_region) {
            counting_.push_back(frame.routines.activities[routine] == Activity::annotation ? absent : routine);
        }
    }

    void begin(const Stream& stream) override {
        label_ = &survey_.trace.labels.at(index_of(stream.input));
        spot_ = frame_.spots.at(stream.location);
        life_ = frame_.reaches[spot_.section].calls;
        if (!spot_.lifetime.empty()) {
            life_ = {std::max(life_.first, spot_.lifetime.first), std::min(life_.last, spot_.lifetime.last)};
        }
        const bool may_idle = spot_.role == LocationRole::worker || spot_.role == LocationRole::stream;
        background_ = spot_.role == LocationRole::thread ? unrecorded_work : (may_idle ? nothing_to_run : absent);
        has_run_ = false;
        outside_time_ = 0;
        quiet_until_ = 0;
        if (spot_.row != undefined32) {
            timeline.begin(spot_);
        }
        traffic.begin(stream.location);
        metrics.begin(stream.location, spot_);
    }

    void event(Event& event, const EventPlace& place) override {
        first_event_ = place.position == 0 ? event.time : first_event_;
        StackObserver::event(event, place);
        switch (event.type) {
        case EventType::MpiSend:
        case EventType::MpiIsend:
            return traffic.add_send(event);
        case EventType::MpiCollectiveEnd:
        case EventType::NonBlockingCollectiveComplete:
            return traffic.add_collective();
        case EventType::Metric:
            return metrics.add(event);
        case EventType::CallingContextSample:
            return add_sample(event);
        default:
            return;
        }
    }

    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        first_event_ = place.position == 0 ? run.front().time : first_event_;
        if (spot_.role == LocationRole::annotation || spot_.row == undefined32) {
            return stack.add(run, place, *this);
        }
        skim(run, place,
             [this, counting = std::span<const Routine>(counting_)](const RegionEvent& event, const OpenCall& innermost,
                                                                    Ticks elapsed, std::uint64_t& mark) {
                 const auto running = static_cast<Routine>(innermost.mark);
                 const Routine routine = event.region < counting.size() ? counting[event.region] : absent;
                 if (running == absent || routine == absent || event.time >= quiet_until_ ||
                     !timeline.ran_on(running, piece_.at(event.time))) [[unlikely]] {
                     return false;
                 }
                 profile_.ran(running, 0, elapsed);
                 profile_.step(routine, event.leaves(), event.time - innermost.start);
                 mark = std::uint64_t{routine} << 32U | routine;
                 return true;
             });
    }

    void end(const EventPlace& place) override {
        const Ticks last_event = stack.now();
        StackObserver::end(place);
        // Without any call, only a stated lifetime shows that a worker was there to idle.
        if (!spot_.lifetime.empty() && (has_run_ || background_ == nothing_to_run)) {
            const Ticks from = std::exchange(has_run_, true) ? last_event : life_.first;
            outside(from, life_.last);
        }
        if (spot_.row != undefined32) {
            timeline.end();
        }
        add_profile(place.on());
        traffic.end();
        metrics.end(last_event, findings_, *label_);
        flaws_.report(findings_, *label_);
    }

    void opened(OpenCall& call) {
        if (!has_run_) [[unlikely]] {
            start(call.start);
        }
        const Routine routine = frame_.routines.of(call.region);
        const bool counts =
            (frame_.routines.activities[routine] == Activity::annotation) == (spot_.role == LocationRole::annotation);
        call.mark = std::uint64_t{routine} << 32U | (counts ? routine : static_cast<Routine>(stack.caller().mark));
        profile_.opened(routine, call);
    }
    void closed(const OpenCall& call, Ticks end, Ending ending) {
        profile_.closed(static_cast<Routine>(call.mark >> 32U), call, end);
        flaws_.closed(ending);
    }
    void ran(const OpenCall& call, Ticks from, Ticks to) {
        if (const auto routine = static_cast<Routine>(call.mark); routine != absent) [[likely]] {
            profile_.ran(routine, from, to);
            draw(routine, from, to);
        } else {
            outside(from, to);
        }
    }
    void outside(Ticks from, Ticks to) {
        if (sampled_ != nullptr) {
            sampled_->start = from;
            opened(*sampled_);
            const OpenCall call = *std::exchange(sampled_, nullptr);
            ran(call, from, to);
            closed(call, to, Ending::left);
        } else if (has_run_ && background_ != absent && std::max(from, life_.first) < std::min(to, life_.last)) {
            outside_time_ += std::min(to, life_.last) - std::max(from, life_.first);
            draw(background_, std::max(from, life_.first), std::min(to, life_.last));
        }
        quiet_until_ = 0;
    }
    void stray(Ref<Region> /*region*/, Ticks /*time*/) { flaws_.stray(); }

    Timeline timeline;
    Hotspots hotspots;
    Traffic traffic;
    MetricCurves metrics;
    Overview::Times times;

private:
    /// A location without calls is left out, so the time before the first one counts only once that has come.
    void start(Ticks time) {
        has_run_ = true;
        OpenCall* const sample = std::exchange(sampled_, nullptr);
        outside(spot_.lifetime.empty() ? first_event_ : life_.first, time);
        sampled_ = sample;
    }

    void draw(Routine routine, Ticks from, Ticks to) {
        if (spot_.row != undefined32) {
            const Position first = frame_.axis(from, piece_);
            timeline.ran(routine, first, frame_.axis(to, piece_));
            quiet_until_ = piece_.holds(to) ? piece_.first + piece_.length : 0;
        }
    }

    /// Outside any call, a sample stands for the time since the last sample or call.
    void add_sample(const Event& event) {
        if (stack.depth() == 0) {
            OpenCall call;
            call.region = survey_.contexts.region_of(event);
            sampled_ = &call;
            stack.account(*this);
            sampled_ = nullptr;
        }
    }

    void add_profile(Ref<Location> location) {
        std::vector<ProfileEntry> entries = profile_.take();
        if (spot_.row == undefined32 || spot_.role == LocationRole::annotation) {
            return;
        }
        if (outside_time_ != 0) {
            entries.push_back({background_, 0, outside_time_, outside_time_});
        }
        const auto activity_of = [&](const ProfileEntry& entry) { return frame_.routines.activities[entry.key]; };
        std::erase_if(entries, [&](const ProfileEntry& entry) { return activity_of(entry) == Activity::annotation; });
        for (const ProfileEntry& entry : entries) {
            times[frame_.sections.panel_of(spot_.section)].at(place_of(activity_of(entry))) +=
                spot_.on_device ? 0 : entry.exclusive;
        }
        std::erase_if(entries, [&](const ProfileEntry& entry) { return activity_of(entry) == Activity::idle; });
        hotspots.add(spot_, location, entries);
    }

    const Survey& survey_;
    const Frame& frame_;
    Findings& findings_;
    Profile profile_;
    CallFlaws flaws_;
    Axis::Piece piece_;
    /// By region: its routine, or `absent` for an annotation.
    std::vector<Routine> counting_;

    const std::string* label_ = nullptr;
    Spot spot_;
    Span life_;
    Routine background_ = absent; // what the time in no call counts as
    bool has_run_ = false;
    Ticks first_event_ = 0;
    Ticks outside_time_ = 0;
    OpenCall* sampled_ = nullptr;
    /// Before this time, a stretch lies in `piece_`, and goes on from the last one drawn.
    Ticks quiet_until_ = 0;
};

std::vector<DeviceRow> device_rows(parallel::World& world, const Frame& frame, DeviceLoad& load) {
    constexpr std::size_t most_device_rows = 64;
    const auto length =
        static_cast<std::uint32_t>(world.broadcast(frame.job.devices.size() + most_device_rows - 1) / most_device_rows);
    std::map<std::uint32_t, Coverage> busy;
    const auto totals = load.finish([&](std::uint32_t device, Span span) {
        busy.try_emplace(device / length, DeviceRow::columns)
            .first->second.add(frame.axis(span.first), frame.axis(span.last));
    });
    busy = world.collect(meet(world, std::move(busy), std::identity()));
    std::vector<DeviceRow> rows;
    for (std::uint32_t device = 0; device < totals.size() && world.is_root(); ++device) {
        if (device % length == 0) {
            rows.emplace_back().first = device;
            rows.back().busy.merge(busy[device / length]);
        }
        DeviceRow& row = rows.back();
        ++row.count;
        if (const Span span = totals[device].span; !span.empty()) {
            row.busy_time += totals[device].busy;
            row.present_time += span.length();
            row.present.add(frame.axis(span.first), frame.axis(span.last));
        }
    }
    std::erase_if(rows, [](const DeviceRow& row) { return row.present_time == 0; });
    return rows;
}

void keep_worst(std::vector<Anomaly>& anomalies) {
    constexpr std::size_t most_marks = 2000;
    const auto key = [](const Anomaly& one) {
        return std::tuple(~(one.duration - one.expected), one.location, one.start, one.end, one.region);
    };
    std::sort(anomalies.begin(), anomalies.end(), [&](const Anomaly& a, const Anomaly& b) { return key(a) < key(b); });
    anomalies.resize(std::min(anomalies.size(), most_marks));
}

} // namespace

Overview::Overview(Findings& findings, const Survey& survey,
                   const std::function<void(const std::vector<Observer*>&)>& read)
    : frame(survey) {
    parallel::World& world = survey.world;
    PanelFeeder feeder(survey, frame, findings);
    DeviceLoad load(survey, frame.job, frame.kinds);
    AnomalyFinder finder(survey, frame.job, frame.kinds);
    read({&feeder, &load, &finder});

    picture = feeder.timeline.finish(world);
    times = world.reduce(std::move(feeder.times), [](Times& into, const Times& next) {
        for (std::size_t panel = 0; panel < into.size(); ++panel) {
            std::transform(into[panel].begin(), into[panel].end(), next[panel].begin(), into[panel].begin(),
                           std::plus());
        }
    });
    devices = device_rows(world, frame, load);
    hotspots = feeder.hotspots.finish(world);
    traffic = feeder.traffic.finish(world);
    metrics = feeder.metrics.finish({world, findings});

    task_count = finder.finish([&](const Anomaly& anomaly) {
        anomalies.push_back(anomaly);
        if (++anomaly_count % 8192 == 0) {
            keep_worst(anomalies);
        }
    });
    anomaly_count = world.sum(anomaly_count);
    keep_worst(anomalies);
    anomalies = world.reduce(std::move(anomalies), [](std::vector<Anomaly>& into, const std::vector<Anomaly>& next) {
        into.insert(into.end(), next.begin(), next.end());
        keep_worst(into);
    });
}

} // namespace froom::analysis::overview
