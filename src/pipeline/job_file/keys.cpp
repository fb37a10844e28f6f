#include "pipeline/job_file/keys.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"
#include "operators/apply.hpp"
#include "options/options.hpp"
#include "pipeline/job_file/suggestion.hpp"
#include "sinks/export/export.hpp"
#include "sinks/skeleton/skeleton.hpp"

#include <algorithm>
#include <array>

namespace froom::pipeline::file {
namespace {

using options::Choice, options::Operator, options::Options, options::Path;

void visit_options(Keys& keys, const Options& rows) {
    for (const Option& row : rows) {
        keys.value(row);
    }
}

template <class T, class Visit>
void visit_each(Keys& keys, std::string_view key, std::vector<T>& items, Visit visit) {
    keys.tables(key, items.size(), [&](Keys& inner, std::size_t at) {
        items.resize(std::max(items.size(), at + 1));
        visit(inner, items[at]);
    });
}

void visit_step(Keys& keys, Step& step) {
    if (const auto* code = std::get_if<Transform>(&step)) {
        fail<UsageError>("a pipeline file cannot hold the transform '{}', which is C++ code.", code->name);
    }
    std::vector<Operator> kinds = options::all_operators();
    std::sort(kinds.begin(), kinds.end(),
              [](const auto& a, const auto& b) { return a.blank.index() < b.blank.index(); });
    options::Words names;
    std::size_t chosen = 0;
    for (const Operator& kind : kinds) {
        chosen = kind.blank.index() == step.index() ? names.size() : chosen;
        names.push_back(kind.name);
    }
    keys.value({"op", Choice(&chosen, names, std::nullopt)});
    if (kinds[chosen].blank.index() != step.index()) {
        step = kinds[chosen].blank;
    }
    visit_options(keys, kinds[chosen].options_of(step));
    keys.check_all([&] { operators::check(step); });
}

void visit_input(Keys& keys, Input& input, const std::string& timezone) {
    visit_options(keys, {{"path", Path{&input.path, true}},
                         {"label", &input.label},
                         {"origin", &input.origin},
                         {"shift", &input.shift}});
    keys.check("origin", [&](const std::string& date) { parse_date(date, timezone); });
    keys.check("shift", [](const std::string& duration) { parse_duration(duration); });
    visit_each(keys, "step", input.steps, visit_step);
}

void visit_metrics(Keys& keys, MetricInput& input) {
    visit_options(keys, {{"path", Path{&input.path, true}}, {"host", &input.host}});
}

Output::Kind kind_by_name(const std::string& path) {
    const std::string name = lower_case(path);
    for (const char* ending : {".h5", ".hdf5", ".csv", ".json", ".gz", ".pftrace", ".folded", ".c"}) {
        if (name.ends_with(ending)) {
            return Output::Kind::data;
        }
    }
    const bool is_report = name.ends_with(".html") || name.ends_with(".htm") || name.ends_with(".svg");
    return is_report ? Output::Kind::report : Output::Kind::archive;
}

void visit_output(Keys& keys, Output& output) {
    keys.value({"path", Path{&output.path, true}});
    keys.value({"kind", Choice(&output.kind, {"archive", "data", "report"},
                               static_cast<std::size_t>(kind_by_name(output.path)))});
    keys.value({"tables", &output.tables});
    std::string shorten = output.shorten == 1 ? "" : std::to_string(output.shorten);
    keys.value({"shorten", &shorten});
    keys.check("shorten", [&](const std::string& text) { output.shorten = options::parse_count("shorten", text); });
    keys.value({"title", &output.title});
    visit_each(keys, "step", output.steps, visit_step);
    keys.check_all([&] {
        if (!sinks::is_skeleton(output) && output.kind == Output::Kind::data) {
            sinks::check_export(output);
        }
    });
    keys.check("tables", [&](const std::string& /*table*/) {
        if (output.kind != Output::Kind::data) {
            fail<UsageError>("only an output of the kind \"data\" has tables.");
        }
    });
}

void check_time_keys(Keys& keys, Job& job) {
    static constexpr std::string_view by_region = "region:";
    static constexpr std::array<std::string_view, 7> modes{"auto",  "wall",     "raw",        "start",
                                                           "mtime", "messages", "region:NAME"};
    keys.check("align", [&](const std::string& /*mode*/) {
        if (job.align.size() > by_region.size() && lower_case(job.align).starts_with(by_region)) {
            job.align.replace(0, by_region.size(), by_region);
        } else {
            job.align = modes.at(position_among(job.align, modes, "align"));
        }
    });
    keys.check("timezone", [](const std::string& zone) { static_cast<void>(TimeZone(zone)); });
    keys.check("origins", [&](const std::string& date) { parse_date(date, job.timezone); });
    keys.check("shifts", [](const std::string& duration) { parse_duration(duration); });
}

} // namespace

void visit_job(Keys& keys, Job& job) {
    visit_options(keys, options::options_of(job));
    check_time_keys(keys, job);
    keys.table("sources", [&](Keys& inner) { visit_options(inner, options::options_of(job.sources)); });
    visit_each(keys, "input", job.inputs, [&](Keys& inner, Input& input) { visit_input(inner, input, job.timezone); });
    visit_each(keys, "metrics", job.metrics, visit_metrics);
    visit_each(keys, "step", job.steps, visit_step);
    visit_each(keys, "output", job.outputs, visit_output);
}

} // namespace froom::pipeline::file
