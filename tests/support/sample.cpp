#include "support/sample.hpp"

#include "io/file.hpp"
#include "otf2/archive_stream.hpp"
#include "otf2/definition_reader.hpp"
#include "otf2/definition_writer.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <numeric>

namespace froom::test {
namespace {

class ListedEvents final : public EventSource {
public:
    explicit ListedEvents(std::vector<Event> events, std::size_t longest_run = 0)
        : events_(std::move(events)), longest_run_(longest_run) {}

    void read(EventSink& sink, Pass&) const override {
        std::vector<RegionEvent> run;
        const auto end_run = [&] {
            if (!run.empty()) {
                sink.put_run(run);
            }
            run.clear();
        };
        for (Event event : events_) {
            if (longest_run_ == 0 || !is_on_region(event.type) || !event.attributes.empty()) {
                end_run();
                sink.put(event);
            } else if (run.push_back({event.time, event.ref<Region>().id, event.type}); run.size() == longest_run_) {
                end_run();
            }
        }
        end_run();
    }

private:
    std::vector<Event> events_;
    std::size_t longest_run_;
};

std::string name_of_id(const Definitions& definitions, Kind kind, std::uint64_t id) {
    if (id == undefined_id(kind)) {
        return "UNDEFINED";
    }
    std::string name = kind == Kind::string ? std::string(definitions.strings[Ref<String>(id)]) : std::to_string(id);
    for_each_table(definitions, [&]<class T>(const Table<T>& table) {
        if constexpr (HasId<T> && requires(T row) { row.name; }) {
            if (T::kind == kind) {
                name = definitions.strings[table.rows.at(id).name];
            }
        }
    });
    return name;
}

std::string text_of(const Definitions& definitions, const Value& value) {
    if (const auto kind = value.target()) {
        return name_of_id(definitions, *kind, value.bits);
    }
    return value.type == OTF2_TYPE_UINT64 || !value.number() ? std::to_string(value.bits)
                                                             : fmt::format("{}", *value.number());
}

} // namespace

Sample::Timeline& Sample::Timeline::add(Event event) {
    sample_.events.at(location_).push_back(std::move(event));
    return *this;
}

Sample::Timeline& Sample::Timeline::enter(Ticks time, std::string_view region) {
    return add({EventType::Enter, time, {sample_.region(region).id}});
}

Sample::Timeline& Sample::Timeline::leave(Ticks time, std::string_view region) {
    return add({EventType::Leave, time, {sample_.region(region).id}});
}

Sample::Timeline& Sample::Timeline::call(Ticks start, Ticks end, std::string_view region) {
    return enter(start, region).leave(end, region);
}

Sample::Timeline& Sample::Timeline::send(Ticks time, std::uint32_t to, std::uint32_t tag, std::uint64_t bytes) {
    return add({EventType::MpiSend, time, {to, 0, tag, bytes}});
}

Sample::Timeline& Sample::Timeline::receive(Ticks time, std::uint32_t from, std::uint32_t tag, std::uint64_t bytes) {
    return add({EventType::MpiRecv, time, {from, 0, tag, bytes}});
}

Ref<Region> Sample::region(std::string_view name) {
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        if (definitions.strings[definitions.regions.rows[id].name] == name) {
            return Ref<Region>(id);
        }
    }
    return add_region(name, "", 0);
}

Ref<Region> Sample::add_region(std::string_view name, std::string_view file, std::uint32_t line) {
    const OTF2_Paradigm paradigm = name.starts_with("MPI_") ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_COMPILER;
    return definitions.regions.add({text(name), text(name), text(""), OTF2_REGION_ROLE_FUNCTION, paradigm,
                                    OTF2_REGION_FLAG_NONE, text(file), line, line});
}

void Sample::add_ranks(std::size_t count, std::string_view host) {
    if (definitions.nodes.size() == 0) {
        definitions.nodes.add({text("cluster"), text("machine"), {}});
        definitions.groups.add({text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, {}});
        const auto world = definitions.groups.add({text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, {}});
        definitions.comms.add({text("MPI_COMM_WORLD"), world, {}});
    }
    const auto known = names(definitions.nodes);
    const Ref<SystemTreeNode> node(
        static_cast<std::size_t>(std::find(known.begin() + 1, known.end(), host) - known.begin()));
    if (node.id == known.size()) {
        definitions.nodes.add({text(host), text("node"), Ref<SystemTreeNode>(0)});
    }
    for (; count != 0; --count) {
        const std::size_t rank = definitions.groups.rows[0].members.size();
        const auto group = definitions.location_groups.add(
            {text(fmt::format("Rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS, node, {}});
        const auto location =
            definitions.locations.add({text("Master thread"), OTF2_LOCATION_TYPE_CPU_THREAD, 0, group});
        definitions.groups.rows[0].members.push_back(location.id);
        definitions.groups.rows[1].members.push_back(rank);
        events.emplace_back();
    }
}

std::size_t Sample::add_thread(std::size_t rank, std::string_view name) {
    const Ref<LocationGroup> group = definitions.locations.rows.at(definitions.groups.rows[0].members.at(rank)).group;
    events.emplace_back();
    return definitions.locations.add({text(name), OTF2_LOCATION_TYPE_CPU_THREAD, 0, group}).id;
}

void Sample::write(const std::string& folder, std::uint64_t event_chunk_size) const {
    const otf2::ArchiveLayout layout{folder + "/traces", event_chunk_size};
    std::filesystem::create_directories(layout.base);
    Definitions complete = definitions;
    Span span;
    Pass pass;
    for (std::size_t location = 0; location < events.size(); ++location) {
        otf2::OpenFolders folders;
        const Extent extent = otf2::write_location(ListedEvents(events[location]), layout, location, folders, pass);
        complete.locations.rows.at(location).events = extent.events;
        span.include(extent.span);
    }
    if (complete.clock.length == 0 && !span.empty()) {
        complete.clock.offset = span.first;
        complete.clock.length = span.length();
    }
    otf2::write_archive(layout, anchor, complete);
}

Sample Sample::read(const std::string& path) {
    Pass pass;
    otf2::Archive archive =
        otf2::read_archive(path.ends_with(".otf2") ? path : path + "/traces.otf2", "sample", false, pass.findings);
    auto same_ids = std::make_shared<Translation>();
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        std::vector<std::uint32_t> positions(archive.definitions.count(static_cast<Kind>(kind)));
        std::iota(positions.begin(), positions.end(), 0U);
        same_ids->ids[kind] = IdMap(archive.ids[kind], positions);
    }
    const auto access = std::make_shared<otf2::ArchiveAccess>(otf2::ArchiveAccess{archive.layout});
    Sample sample;
    for (std::uint64_t id = 0; id < archive.definitions.locations.size(); ++id) {
        const otf2::ArchiveStream stream(
            {access,
             same_ids,
             {id, 1, io::stamp_of(archive.layout.events(id)), io::stamp_of(archive.layout.local_definitions(id))}});
        auto& list = sample.events.emplace_back();
        for_each_event(stream, pass, [&](const Event& event) { list.push_back(event); });
    }
    sample.definitions = std::move(archive.definitions);
    sample.anchor = std::move(archive.anchor);
    return sample;
}

Trace Sample::trace(std::size_t longest_run) const {
    Trace trace{.definitions = definitions, .anchor = anchor, .labels = {"sample"}};
    for (std::size_t location = 0; location < events.size(); ++location) {
        trace.definitions.locations.rows.at(location).input_location = location;
        trace.streams.push_back({Ref<Location>(location),
                                 {},
                                 events[location].size(),
                                 std::make_shared<ListedEvents>(events[location], longest_run)});
    }
    return trace;
}

std::vector<std::string> Sample::lines(std::size_t location) const {
    std::vector<std::string> all;
    for (const Event& event : events.at(location)) {
        std::string& line = all.emplace_back(fmt::format("{} {}", event.time, event.spec().name));
        for (const FieldSpec& field : event.spec().fields()) {
            const std::uint64_t value = event[field.field];
            line += ' ';
            line += field.meaning == Meaning::reference ? name_of_id(definitions, field.kind, value)
                    : field.encoding == Encoding::s64   ? std::to_string(static_cast<std::int64_t>(value))
                                                        : std::to_string(value);
        }
        for (const Value& value : event.values) {
            line += ' ' + text_of(definitions, value);
        }
        for (const auto& [attribute, value] : event.attributes) {
            line += fmt::format(" [{}={}]", name_of_id(definitions, Kind::attribute, attribute.id),
                                text_of(definitions, value));
        }
    }
    return all;
}

} // namespace froom::test
