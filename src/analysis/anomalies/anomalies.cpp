#include "analysis/anomalies/anomalies.hpp"

#include "analysis/anomalies/judge.hpp"

#include <re2/re2.h>

#include <cmath>

namespace froom::analysis {
namespace anomalies {
namespace {

bool is_task(const Region& region, const Strings& strings) {
    static const RE2 category("Spark task|Flink (sub)?task.*|Worker State");
    // What a StarPU worker does between its tasks is told in the same way as they are.
    static const RE2 runtime_state("(De)?[Ii]nitializing|FetchingInput|PushingOutput|Callback|Overhead|Executing|"
                                   "Scheduling|Progressing|Unpartitioning|Hypervisor|(Building|Submitting|Waiting).*");
    return region.role == OTF2_REGION_ROLE_TASK || region.role == OTF2_REGION_ROLE_TASK_UNTIED ||
           (RE2::FullMatch(strings[region.description].data(), category) &&
            !RE2::FullMatch(strings[region.name].data(), runtime_state));
}

/// "CUDA" for StarPU's worker "CUDA2_0". Any other CPU is like the next.
std::string type_of_worker(const Definitions& definitions, Ref<Location> location) {
    static const RE2 worker(R"((?:\d+_)?(CUDA|OPENCL|OpenCL|HIP|MIC|FPGA)\d.*)");
    std::string type;
    RE2::FullMatch(definitions.strings[definitions.locations[location].name].data(), worker, &type);
    return type;
}

Measure measure_of(const AnomalyFinder::Task& task) {
    return {static_cast<double>(task.call.duration), task.size};
}

} // namespace
} // namespace anomalies

AnomalyFinder::Terms::Terms(const Definitions& definitions, const RegionKinds& kinds) {
    const Strings& strings = definitions.strings;
    std::map<std::string_view, std::uint32_t> names;
    for (const Region& region : definitions.regions) {
        const RegionKind kind = kinds[Ref<Region>(on_devices.size())];
        const std::uint32_t name =
            names.try_emplace(strings[region.name], static_cast<std::uint32_t>(names.size())).first->second;
        // A kernel that communicates lasts as long as its partners make it.
        const bool works = kind.activity == Activity::work;
        const bool is_kernel = kind.construct == Construct::kernel || kind.construct == Construct::call;
        on_devices.push_back(works && is_kernel ? name : undefined32);
        elsewhere.push_back(works && anomalies::is_task(region, strings) ? name : undefined32);
    }
    bool has_grids = false;
    for (const std::string_view wanted : {"GFlop", "Size", "grid"}) {
        for (std::size_t id = 0; id < definitions.attributes.size(); ++id) {
            if (strings[definitions.attributes.rows[id].name] == wanted) {
                size_attributes.emplace_back(id);
                has_grids = wanted == "grid";
            }
        }
    }
    static const RE2 grid(R"(\[?(\d{1,10}), ?(\d{1,10}), ?(\d{1,10})\]?)");
    for (std::size_t id = 0; id < strings.size() && has_grids; ++id) {
        std::array<double, 3> sides{};
        if (RE2::FullMatch(strings[Ref<String>(id)].data(), grid, sides.data(), &sides[1], &sides[2])) {
            grids[id] = sides[0] * sides[1] * sides[2];
        }
    }
    static const RE2 read("(Input: |Shuffle Read: (Remote|Local) )Bytes Read");
    for (std::size_t id = 0; id < definitions.metrics.size(); ++id) {
        const auto& members = definitions.metrics.rows[id].members;
        for (std::size_t at = 0; at < members.size(); ++at) {
            if (members[at].defined() &&
                RE2::FullMatch(strings[definitions.metric_members[members[at]].name].data(), read)) {
                bytes_read[Ref<Metric>(id)].push_back(at);
            }
        }
    }
}

std::map<Ref<Location>, AnomalyFinder::Resource>
AnomalyFinder::find_resources(const Survey& survey, const JobLayout& layout, const Terms& terms) {
    const bool has_tasks = std::any_of(terms.elsewhere.begin(), terms.elsewhere.end(),
                                       [](std::uint32_t name) { return name != undefined32; });
    std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> numbers;
    std::vector<Resource> all;
    for (const Standing& standing : layout.locations) {
        const Ref<Location> own = standing.lane_of.defined() ? standing.lane_of : Ref<Location>(all.size());
        Resource& resource = all.emplace_back();
        resource.is_device = standing.device != undefined32;
        if (standing.role != LocationRole::annotation && standing.role != LocationRole::metrics &&
            (resource.is_device || has_tasks)) {
            const std::string type =
                resource.is_device ? "GPU" : anomalies::type_of_worker(survey.trace.definitions, own);
            resource.number =
                numbers.try_emplace({standing.run, type}, static_cast<std::uint32_t>(numbers.size())).first->second;
        }
    }
    return survey.by_stream([&](Ref<Location> location) { return all[location.id]; });
}

AnomalyFinder::AnomalyFinder(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds)
    : StackObserver(survey), world_(survey.world), terms_(world_.broadcast(Terms(survey.trace.definitions, kinds))),
      resources_(find_resources(survey, layout, terms_)), tasks_(world_) {}

void AnomalyFinder::begin(const Stream& stream) {
    location_ = stream.location;
    resource_ = resources_.at(location_);
}

double AnomalyFinder::size_in(const Event& enter) const {
    for (const Ref<Attribute> wanted : terms_.size_attributes) {
        for (const auto& [attribute, value] : enter.attributes) {
            if (attribute != wanted) {
                continue;
            }
            const auto grid = value.type == OTF2_TYPE_STRING ? terms_.grids.find(value.bits) : terms_.grids.end();
            const double size = grid != terms_.grids.end() ? grid->second : value.number().value_or(0);
            if (size > 0 && std::isfinite(size)) {
                return size;
            }
        }
    }
    return 0;
}

void AnomalyFinder::event(Event& event, const EventPlace& place) {
    if (satisfied()) {
        return;
    }
    entering_size_ = size_in(event);
    StackObserver::event(event, place);
    entering_size_ = 0;
    if (event.type != EventType::Metric || open_.empty()) {
        return;
    }
    if (const auto members = terms_.bytes_read.find(event.ref<Metric>()); members != terms_.bytes_read.end()) {
        for (const std::size_t at : members->second) {
            const double bytes = at < event.values.size() ? event.values[at].number().value_or(0) : 0;
            open_.back().size += bytes > 0 && std::isfinite(bytes) ? bytes : 0;
        }
    }
}

void AnomalyFinder::run(std::span<const RegionEvent> run, const EventPlace& place) {
    if (!satisfied()) {
        StackObserver::run(run, place);
    }
}

void AnomalyFinder::migrate(const Migration& migration) {
    if (!satisfied()) {
        StackObserver::migrate(migration);
    }
}

void AnomalyFinder::end(const EventPlace& place) {
    StackObserver::end(place);
    suspended_.clear();
}

void AnomalyFinder::opened(OpenCall& call) {
    const auto& names = resource_.is_device ? terms_.on_devices : terms_.elsewhere;
    call.mark = call.region.id < names.size() && names[call.region.id] != undefined32 ? 1 : 0;
    if (call.mark == 0) {
        return;
    }
    const auto waiting = suspended_.extract(call.enter);
    const std::uint64_t kind = std::uint64_t{resource_.number} << 32U | names[call.region.id];
    // Of a task that has come from another thread, the time so far is not known here. So it is not judged.
    open_.push_back(waiting ? waiting.mapped()
                            : Task{call.resumed ? undefined64 : kind,
                                   {location_, call.region, call.start, 0, 0, 0},
                                   entering_size_,
                                   world_.rank()});
}

void AnomalyFinder::ran(const OpenCall& /*call*/, Ticks from, Ticks to) {
    if (!open_.empty()) {
        open_.back().call.duration += to - from;
    }
}

void AnomalyFinder::closed(const OpenCall& call, Ticks end, Ending ending) {
    constexpr std::size_t most_suspended = std::size_t{1} << 16U;
    if (call.mark == 0) {
        return;
    }
    Task task = open_.back();
    open_.pop_back();
    task.call.end = end;
    if (ending == Ending::left && task.kind != undefined64) {
        tasks_.add(world_.owner_of((task.kind >> 32U) + task.kind), task);
    } else if (ending == Ending::suspended) {
        suspended_[call.enter] = task;
        if (suspended_.size() > most_suspended) {
            suspended_.erase(suspended_.begin());
        }
    }
}

std::uint64_t AnomalyFinder::finish(const std::function<void(const Anomaly&)>& visit) {
    tasks_.deliver();
    parallel::Shuffle<Anomaly> found(world_);
    io::ScratchArray<Task> kind;
    std::uint64_t judged = 0;
    for (auto task = tasks_.next(); task;) {
        std::uint64_t count = 0;
        for (const std::uint64_t current = task->kind; task && task->kind == current; task = tasks_.next()) {
            kind.set(count++, *task);
        }
        const anomalies::Judge judge(count, [&](std::uint64_t at) { return anomalies::measure_of(kind.get(at)); });
        for (std::uint64_t at = 0; at < count; ++at) {
            if (Task one = kind.get(at); judge.is_anomalous(anomalies::measure_of(one))) {
                one.call.expected = static_cast<Ticks>(std::round(judge.expected(one.size)));
                found.add(one.reader, one.call);
            }
        }
        judged += count;
        world_.poll();
    }
    found.deliver();
    while (const auto anomaly = found.next()) {
        visit(*anomaly);
    }
    return world_.sum(judged);
}

} // namespace froom::analysis
