#include "sources/tau/event_types.hpp"

#include "model/text.hpp"
#include "sources/line_reader.hpp"

#include <re2/re2.h>

namespace froom::sources::tau {
namespace {

Definition::Kind kind_of(std::string_view group, std::string_view name, int tag, std::string_view parameter) {
    using enum Definition::Kind;
    if (parameter == "EntryExit") {
        return timer;
    }
    if (parameter == "TriggerValue") {
        return name.find(" |") != std::string_view::npos ? metadata : (tag == 1 ? counter : trigger);
    }
    if (name == "MESSAGE_SEND" || name == "MESSAGE_RECV") {
        return name == "MESSAGE_SEND" ? send : receive;
    }
    return group == "TRACER" ? bookkeeping : other;
}

} // namespace

bool begins_with_event_types(std::string_view head) {
    static const RE2 pattern(R"(^\s*\d+ dynamic_trace_events)", RE2::Latin1);
    return RE2::PartialMatch(head.substr(0, 100), pattern);
}

EventTypes::EventTypes(const std::string& path, logs::LogBuilder& log, Pass& pass) : catalog_(log.catalog) {
    LineReader lines(path, pass);
    // A name may run over several lines.
    std::string entry;
    while (const auto line = lines.next()) {
        if (entry.empty() && (trimmed(*line).empty() || line->starts_with('#') || begins_with_event_types(*line))) {
            continue;
        }
        entry.append(entry.empty() ? "" : " ").append(*line);
        const bool is_open = std::count(line->begin(), line->end(), '"') == (entry.size() == line->size() ? 1 : 0);
        if (is_open && entry.size() < logs::Catalog::longest_text) {
            continue;
        }
        if (!add(entry)) {
            log.survive_line(path, lines.number(), "it is not `id group tag \"name\" kind`, as in TAU's .edf files");
        }
        entry.clear();
    }
    if (!entry.empty()) {
        log.survive_line(path, lines.number(), "the file ends inside a name");
    }
}

bool EventTypes::add(std::string_view line) {
    static const RE2 form(R"re(\s*(\d+)\s+(.*?)\s+(-?\d+)\s+"(.*)"\s*(\w*)\s*)re", RE2::Latin1);
    static const RE2 blocking(R"(MPI_(Barrier|Bcast|All|Reduce(_scatter|\b)|Gather|Scatter|Scan|Exscan).*)");
    static const RE2 maker(R"(MPI_(Comm_(i?dup|split|create|spawn|accept|connect|join|get_parent)|Intercomm_|)"
                           R"(Cart_(create|sub)|(Dist_g|G)raph_create).*)");
    std::int32_t id = 0;
    int tag = 0;
    Definition entry;
    std::string parameter;
    if (!RE2::FullMatch(line, form, &id, &entry.group, &tag, &entry.name, &parameter)) {
        return false;
    }
    entry.name = trimmed(entry.name);
    entry.kind = kind_of(entry.group, entry.name, tag, parameter);
    if (entry.kind == Definition::Kind::timer && entry.is_mpi()) {
        entry.name.resize(std::min(entry.name.size(), entry.name.find_first_of("( ")));
        entry.collective = RE2::FullMatch(entry.name, blocking) ? logs::collective_named(entry.name) : std::nullopt;
        makes_communicators_ = makes_communicators_ || RE2::FullMatch(entry.name, maker);
    }
    definitions_[id] = std::move(entry);
    return true;
}

Ref<Region> EventTypes::define_region(Definition& timer) {
    static const RE2 placed(R"((.*?)\s*\[\{(.*)\}\s*\{(\d{1,9})(?:, ?\d+)?\}(?:-\{(\d{1,9})(?:, ?\d+)?\})?\])",
                            RE2::Latin1);
    std::string name;
    std::string file;
    std::uint32_t first_line = 0;
    std::string last_line;
    if (!RE2::FullMatch(timer.name, placed, &name, &file, &first_line, &last_line)) {
        name = timer.name;
    }
    const bool is_io = timer.group == "TAU_IO" || (timer.group == "TRACER" && name == "FLUSH") ||
                       file.find("/source/adios2/") != std::string::npos;
    const Ref<String> text = catalog_.text(name);
    return timer.region = catalog_.definitions.regions.add(
               {text, text, catalog_.text(timer.group),
                static_cast<OTF2_RegionRole>(is_io ? OTF2_REGION_ROLE_FILE_IO : OTF2_REGION_ROLE_FUNCTION),
                static_cast<OTF2_Paradigm>(timer.is_mpi() ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER), 0,
                catalog_.text(file), first_line,
                last_line.empty() ? 0 : static_cast<std::uint32_t>(std::stoul(last_line))});
}

Ref<Metric> EventTypes::metric(Definition& trigger) {
    if (!trigger.metric.defined()) {
        const OTF2_MetricMode mode =
            trigger.kind == Definition::Kind::counter ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT;
        const char* unit = trigger.name.starts_with("Message size") ? "B" : "";
        trigger.metric = catalog_.metric({catalog_.member(trigger.name, mode, OTF2_TYPE_INT64, unit)});
    }
    return trigger.metric;
}

} // namespace froom::sources::tau
