#include "pipeline/engine/assign.hpp"

#include "io/file.hpp"
#include "otf2/archive_stream.hpp"
#include "parallel/balance.hpp"

#include <set>

namespace froom::pipeline {
namespace {

/// A location of an archive, which any rank can read.
struct Task {
    Ref<Location> location;
    std::uint32_t input = 0;
    otf2::LocationFiles files;
    /// A step drops it, so at most its first and last time are looked up.
    bool unread = false;
};

using Tasks = std::vector<Task>;

/// The four files that a location opens and creates take as long as this many bytes of events.
constexpr std::uint64_t cost_of_a_location = 32U << 10U;

std::uint64_t bytes_of(const Task& task, const Opened& opened) {
    constexpr std::uint64_t usual_event_bytes = 12;
    return opened.inputs[task.input].layout->plain_files ? task.files.event_bytes()
                                                         : task.files.declared_events * usual_event_bytes;
}

/// On the root, all tasks with the sizes of their files.
Tasks examine_files(parallel::World& world, const Opened& opened) {
    const auto& locations = opened.trace.definitions.locations.rows;
    std::vector<Tasks> shares(static_cast<std::size_t>(world.size()));
    for (std::size_t id = 0; id < locations.size(); ++id) {
        const Location& location = locations[id];
        if (opened.inputs[index_of(location.input)].layout) {
            shares[id * shares.size() / locations.size()].push_back({Ref<Location>(id),
                                                                     static_cast<std::uint32_t>(location.input),
                                                                     {location.input_location, location.events}});
        }
    }
    Tasks own = world.scatter(std::move(shares));
    io::Folder folder;
    for (Task& task : own) {
        const otf2::ArchiveLayout& layout = *opened.inputs[task.input].layout;
        if (task.files.id == undefined64) {
            task.files.declared_events = 0;
        } else if (layout.plain_files) {
            task.files.events = io::stamp_of(layout.events(task.files.id), &folder);
            task.files.definitions = io::stamp_of(layout.local_definitions(task.files.id), &folder);
        }
        world.poll();
    }
    Tasks all = world.concatenate(std::move(own));
    std::vector<bool> has_definitions(opened.inputs.size());
    for (const Task& task : all) {
        has_definitions[task.input] = has_definitions[task.input] || task.files.definitions;
    }
    for (Task& task : all) {
        task.files.expects_definitions = has_definitions[task.input];
    }
    return all;
}

/// Adds either the tasks that are read or the others to the ranks' shares.
void deal(const Tasks& tasks, bool unread, std::vector<std::uint64_t> loads, const Opened& opened,
          std::vector<Tasks>& shares) {
    std::vector<const Task*> chosen;
    std::vector<std::uint64_t> weights;
    for (const Task& task : tasks) {
        if (task.unread == unread) {
            chosen.push_back(&task);
            weights.push_back((unread ? 0 : bytes_of(task, opened)) + cost_of_a_location);
        }
    }
    const std::vector<int> ranks = parallel::balance(weights, std::move(loads));
    for (std::size_t at = 0; at < chosen.size(); ++at) {
        shares[static_cast<std::size_t>(ranks[at])].push_back(*chosen[at]);
    }
}

Tasks divide(parallel::World& world, Tasks all, const std::vector<Step>& steps, const Holdings& holdings,
             const Opened& opened) {
    std::uint64_t pinned_load = 0;
    for (const Stream& stream : holdings.pinned) {
        pinned_load += stream.bytes + cost_of_a_location;
    }
    auto loads = world.gather(pinned_load);
    std::vector<Tasks> shares(loads.size());
    if (world.is_root()) {
        std::stable_sort(all.begin(), all.end(), [](const Task& a, const Task& b) { return a.input < b.input; });
        const std::vector<bool> dropped = operators::dropped_unread(steps, opened.trace);
        for (Task& task : all) {
            task.unread = task.location.id < dropped.size() && dropped[task.location.id];
        }
        deal(all, false, std::move(loads), opened, shares);
        deal(all, true, std::vector<std::uint64_t>(shares.size()), opened, shares);
    }
    return world.scatter(std::move(shares));
}

void fetch_translations(parallel::World& world, const std::set<std::uint32_t>& needed, Holdings& holdings,
                        Opened& opened) {
    std::map<int, std::vector<std::uint32_t>> requests;
    for (const std::uint32_t input : needed) {
        requests[holdings.owners[input]].push_back(input);
    }
    auto asked = world.exchange(std::move(requests));
    const auto own = asked.extract(world.rank());
    std::map<int, std::map<std::uint32_t, Translation>> replies;
    for (const auto& [rank, inputs] : asked) {
        for (const std::uint32_t input : inputs) {
            replies[rank][input] = holdings.translations.at(input);
        }
    }
    for (const std::uint32_t input : own ? own.mapped() : std::vector<std::uint32_t>()) {
        replies[world.rank()].insert(holdings.translations.extract(input));
    }
    holdings.translations.clear();
    for (auto& [owner, translations] : world.exchange(std::move(replies))) {
        for (auto& [input, translation] : translations) {
            opened.translations[input] = std::make_shared<Translation>(std::move(translation));
        }
    }
}

} // namespace

void assign_locations(parallel::World& world, const Job& job, const std::vector<Step>& steps, Holdings holdings,
                      Opened& opened) {
    Tasks tasks = divide(world, examine_files(world, opened), steps, holdings, opened);
    std::set<std::uint32_t> needed;
    for (const Task& task : tasks) {
        needed.insert(task.input);
    }
    for (const Stream& stream : holdings.pinned) {
        needed.insert(static_cast<std::uint32_t>(stream.input));
    }
    fetch_translations(world, needed, holdings, opened);

    auto& streams = opened.trace.streams;
    std::map<std::pair<std::uint32_t, bool>, std::shared_ptr<const otf2::ArchiveAccess>> archives;
    for (Task& task : tasks) {
        auto& access = archives[{task.input, task.unread}];
        if (!access) {
            access = std::make_shared<otf2::ArchiveAccess>(otf2::ArchiveAccess{
                *opened.inputs[task.input].layout, job.reader == Reader::libotf2, job.salvage || task.unread});
        }
        const auto& translation = opened.translations.at(task.input);
        if ((*translation)[Kind::location](task.files.id) != task.location.id) {
            task.files = {task.files.id}; // the id is defined again, and the events belong to the last definition
        }
        streams.push_back({task.location, InputIndex{task.input}, bytes_of(task, opened),
                           std::make_shared<otf2::ArchiveStream>(StoredEvents{access, translation, task.files})});
    }
    for (const Stream& stream : holdings.pinned) {
        const auto& translation = opened.translations.at(static_cast<std::uint32_t>(stream.input));
        streams.push_back({Ref<Location>((*translation)[Kind::location](stream.location.id)), stream.input,
                           stream.bytes, translated(stream.events, translation, stream.location.id)});
    }
    std::sort(streams.begin(), streams.end(), [](const Stream& a, const Stream& b) { return a.location < b.location; });
}

} // namespace froom::pipeline
