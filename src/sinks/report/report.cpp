#include "sinks/report/report.hpp"

#include "io/file.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/page.hpp"
#include "sinks/report/panels.hpp"

namespace froom::sinks {
namespace report {
namespace {

/// The other panels have bounds of their own, which add up to less than 4 MB. The timeline gets what they leave.
constexpr std::size_t most_page_bytes = 4'950'000;

std::string inputs_json(const Overview& overview, const Trace& trace, const Names& names) {
    const Lanes& lanes = overview.lanes;
    std::vector<std::uint64_t> locations(lanes.count());
    std::vector<std::set<Ref<SystemTreeNode>>> hosts(lanes.count());
    for (std::size_t id = 0; id < trace.definitions.locations.size(); ++id) {
        const std::uint32_t lane = lanes.of(trace.definitions.locations.rows[id].input);
        ++locations[lane];
        hosts[lane].insert(names.host_of(Ref<Location>(id)));
    }
    std::vector<std::string> inputs;
    for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
        const std::size_t first = lanes.first_input(lane);
        const std::size_t count = lanes.inputs_in(lane);
        Extent extent;
        for (std::size_t input = first; input < first + count; ++input) {
            extent.include(overview.extents.at(input));
        }
        const std::string label =
            count == 1 ? trace.labels[first] : trace.labels[first] + " – " + trace.labels[first + count - 1];
        const std::string span = extent.span.empty()
                                     ? "null"
                                     : fmt::format("[{:.9g},{:.9g}]", overview.axis.seconds_at(extent.span.first),
                                                   overview.axis.seconds_at(extent.span.last));
        hosts[lane].erase(Ref<SystemTreeNode>());
        inputs.push_back(fmt::format(R"({{"label":{},"inputs":{},"span":{},"events":{},"locations":{},"hosts":{}}})",
                                     script_text(label, 100), count, span, extent.events, locations[lane],
                                     hosts[lane].size()));
    }
    return json_list(inputs);
}

/// The wall-clock time of the first event, or null.
std::string start_json(const Overview& overview, const Clock& clock) {
    const auto start = clock.covering(overview.span).wall_clock();
    return start ? json_text(format_date(*start)) : "null";
}

/// Collective: the page's data, on the root.
std::string data_json(Context context, const Trace& trace, const std::string& title) {
    const Overview overview(context, trace);
    const Picture& picture = overview.picture;
    const std::string traffic = traffic_json(context.world, overview.matrices);
    if (!context.world.is_root()) {
        return {};
    }

    const Names names(trace);
    Legend legend;
    const std::vector<Routine> coloured = choose_colours(picture, legend);
    const std::string hotspots = hotspots_json(overview.hotspots, overview.axis, names, legend);
    const std::string others = fmt::format(
        R"("version":1,"creator":"{} {}","title":{},"start":{},"duration":{},"inputs":{},"panels":{},)"
        R"("regions":{},"coloured":{},"waiting":{},"phases":{},"metrics":{},"traffic":{},"hotspots":{})",
        own_creator, FROOM_VERSION, script_text(title, 400), start_json(overview, trace.definitions.clock),
        overview.axis.length_in_seconds(), inputs_json(overview, trace, names), overview.lanes.panels(),
        legend.json(overview.routines, trace.definitions.strings), coloured.size(), waiting_json(picture),
        phases_json(picture, coloured, legend), metrics_json(overview.metrics, trace.definitions), traffic, hotspots);
    const std::size_t left = most_page_bytes - page_before_data.size() - page_after_data.size() - others.size();
    return fmt::format(R"({{{},"timeline":{}}})", others, timeline_json(picture, overview.rows, names, legend, left));
}

} // namespace
} // namespace report

std::string write_report(Context context, const Trace& trace, const std::string& title, const std::string& path) {
    const std::string data = report::data_json(context, trace, title);
    if (!context.world.is_root()) {
        return {};
    }
    const std::string page = fmt::format("{}{}{}", report::page_before_data, data, report::page_after_data);
    io::write_file(path, page);
    return fmt::format("a report on {} of {}, {}", counted(trace.definitions.locations.size(), "location"),
                       counted(trace.labels.size(), "input"), format_bytes(page.size()));
}

} // namespace froom::sinks
