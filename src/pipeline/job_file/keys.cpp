#include "pipeline/job_file/keys.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "operators/apply.hpp"
#include "pipeline/job_file/suggestion.hpp"
#include "sinks/export/export.hpp"

#include <array>

namespace froom::pipeline::file {
namespace {

using enum Need;

template <class Enum>
void visit_enum(Keys& keys, std::string_view key, Enum& value, std::initializer_list<std::string_view> words,
                Enum usual = {}) {
    auto index = static_cast<std::size_t>(value);
    keys.choice(key, index, words, static_cast<std::size_t>(usual));
    value = static_cast<Enum>(index);
}

/// Text that must be one of some words.
void visit_word(Keys& keys, std::string_view key, std::string& value, std::initializer_list<std::string_view> words) {
    keys.text(key, value, optional);
    keys.check(key, [&] { value = std::data(words)[position_among(value, words, key)]; });
}

template <class T, class Visit>
void visit_each(Keys& keys, std::string_view key, std::vector<T>& items, Visit visit) {
    keys.tables(key, items.size(), [&](Keys& inner, std::size_t at) {
        items.resize(std::max(items.size(), at + 1));
        visit(inner, items[at]);
    });
}

void visit_members(Keys& keys, Cut& step) {
    keys.text("from", step.from, optional);
    keys.text("to", step.to, optional);
}

void visit_members(Keys& keys, Select& step) {
    keys.texts("keep_locations", step.keep_locations);
    keys.texts("drop_locations", step.drop_locations);
    keys.text("keep_ranks", step.keep_ranks, optional);
}

void visit_members(Keys& keys, Filter& step) {
    keys.texts("drop_regions", step.drop_regions);
    keys.path("file", step.file, optional);
    keys.text("min_duration", step.min_duration, optional);
    keys.texts("drop_records", step.drop_records);
}

void visit_members(Keys& keys, Rename& step) {
    keys.text("kind", step.kind, required);
    keys.text("pattern", step.pattern, required);
    keys.text("replacement", step.replacement, required);
}

void visit_members(Keys& keys, Anonymize& step) {
    keys.path("map_file", step.map_file, optional);
}

void visit_members(Keys& keys, Connect& step) {
    keys.text("send_region", step.send_region, required);
    keys.text("receive_region", step.receive_region, required);
    keys.text("key", step.key, optional);
}

void visit_members(Keys&, Transform& step) {
    fail<UsageError>("a pipeline file cannot hold the transform '{}', which is C++ code.", step.name);
}

void visit_step(Keys& keys, Step& step) {
    static constexpr std::array<std::string_view, 6> names{"cut", "select", "filter", "rename", "anonymize", "connect"};
    static const std::array<Step, names.size()> blanks{Cut(), Select(), Filter(), Rename(), Anonymize(), Connect()};
    static_assert(std::variant_size_v<Step> == names.size() + 1, "every step but Transform needs a name");

    if (std::size_t index = step.index(); index < names.size()) {
        keys.choice("op", index, names, std::nullopt);
        if (index != step.index()) {
            step = blanks.at(index);
        }
    }
    std::visit([&](auto& alternative) { visit_members(keys, alternative); }, step);
    keys.check_all([&] { operators::check(step); });
}

void visit_input(Keys& keys, Input& input, const std::string& timezone) {
    keys.path("path", input.path, required);
    keys.text("label", input.label, optional);
    keys.text("origin", input.origin, optional);
    keys.check("origin", [&] { parse_date(input.origin, timezone); });
    keys.text("shift", input.shift, optional);
    keys.check("shift", [&] { parse_duration(input.shift); });
    visit_each(keys, "step", input.steps, visit_step);
}

void visit_metrics(Keys& keys, MetricInput& input) {
    keys.path("path", input.path, required);
    keys.text("host", input.host, optional);
}

Output::Kind kind_by_name(const std::string& path) {
    const std::string name = lower_case(path);
    for (const char* ending : {".h5", ".hdf5", ".csv", ".json", ".gz"}) {
        if (name.ends_with(ending)) {
            return Output::Kind::data;
        }
    }
    return name.ends_with(".html") || name.ends_with(".htm") ? Output::Kind::report : Output::Kind::archive;
}

void visit_output(Keys& keys, Output& output) {
    keys.path("path", output.path, required);
    visit_enum(keys, "kind", output.kind, {"archive", "data", "report"}, kind_by_name(output.path));
    keys.texts("tables", output.tables);
    visit_each(keys, "step", output.steps, visit_step);
    keys.check_all([&] {
        if (output.kind == Output::Kind::data) {
            sinks::check_export(output);
        }
    });
    keys.check("tables", [&] {
        if (output.kind != Output::Kind::data) {
            fail<UsageError>("only an output of the kind \"data\" has tables.");
        }
    });
}

void visit_sources(Keys& keys, SourceOptions& sources) {
    visit_word(keys, "time_unit", sources.time_unit, {"ns", "us", "ms", "s"});
    visit_word(keys, "date_order", sources.date_order, {"dmy", "mdy", "ymd"});
    keys.text("year", sources.year, optional);
    visit_word(keys, "decimal", sources.decimal, {"point", "comma"});
    keys.text("encoding", sources.encoding, optional);
    keys.text("time_column", sources.time_column, optional);
    keys.texts("columns", sources.columns);
    keys.texts("interleave", sources.interleave);
}

void visit_alignment(Keys& keys, Job& job) {
    static constexpr std::string_view by_region = "region:";
    static constexpr std::array<std::string_view, 7> modes{"auto",  "wall",     "raw",        "start",
                                                           "mtime", "messages", "region:NAME"};
    keys.text("align", job.align, optional);
    keys.check("align", [&] {
        if (job.align.size() > by_region.size() && lower_case(job.align).starts_with(by_region)) {
            job.align.replace(0, by_region.size(), by_region);
        } else {
            job.align = modes.at(position_among(job.align, modes, "align"));
        }
    });
    keys.text("timezone", job.timezone, optional);
    keys.check("timezone", [&] { static_cast<void>(TimeZone(job.timezone)); });
}

void visit_conduct(Keys& keys, Job& job) {
    visit_enum(keys, "reader", job.reader, {"own", "libotf2"});
    keys.flag("link_events", job.link_events, false);
    keys.flag("salvage", job.salvage, false);
    keys.flag("strict", job.strict, false);
    keys.flag("force", job.force, false);
    keys.flag("sync", job.sync, true);
    keys.flag("dry_run", job.dry_run, false);
    keys.flag("quiet", job.quiet, false);
    keys.path("summary", job.summary, optional);
}

} // namespace

void visit_job(Keys& keys, Job& job) {
    visit_enum(keys, "match", job.match, {"stable", "exact"});
    visit_enum(keys, "world", job.world, {"apart", "joined"});
    visit_alignment(keys, job);
    visit_conduct(keys, job);

    keys.by_label("origins", job.origins, [&](const std::string& date) { parse_date(date, job.timezone); });
    keys.by_label("shifts", job.shifts, [](const std::string& duration) { parse_duration(duration); });
    keys.table("sources", [&](Keys& inner) { visit_sources(inner, job.sources); });
    visit_each(keys, "input", job.inputs, [&](Keys& inner, Input& input) { visit_input(inner, input, job.timezone); });
    visit_each(keys, "metrics", job.metrics, visit_metrics);
    visit_each(keys, "step", job.steps, visit_step);
    visit_each(keys, "output", job.outputs, visit_output);
}

} // namespace froom::pipeline::file
