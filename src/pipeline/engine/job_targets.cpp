#include "pipeline/engine/job_targets.hpp"

#include "otf2/layout.hpp"
#include "pipeline/placement/output_folder.hpp"
#include "pipeline/placement/own_files.hpp"

#include <algorithm>
#include <filesystem>

namespace froom::pipeline {
namespace {

void protect_file(const std::string& path, Targets& targets) {
    // A pipe has no path. A file that a shell has opened for us, as in `--inputs-from - <list`, has one.
    if (std::error_code absent; !path.empty() && std::filesystem::is_regular_file(path, absent)) {
        targets.read.push_back({resolved(path), path});
    }
}

void protect_input(const Located& input, Targets& targets) {
    std::vector<std::string> parts = input.linked;
    parts.push_back(input.resolved);
    if (input.is_archive) {
        const std::filesystem::path anchor(input.resolved);
        const otf2::ArchiveLayout layout{anchor.parent_path() / anchor.stem()};
        parts.insert(parts.end(), {layout.base, layout.global_definitions(), layout.markers()});
        for (const std::string_view name : companion_names) {
            parts.push_back(anchor.parent_path() / name);
        }
    }
    for (std::string& part : parts) {
        targets.read.push_back({std::move(part), input.path});
    }
}

/// Adds the files that the steps read and write, and returns whether they anonymise.
bool add_files_of(const std::vector<Step>& steps, Targets& targets) {
    bool anonymises = false;
    for (const Step& step : steps) {
        if (const auto* filter = std::get_if<Filter>(&step)) {
            protect_file(filter->file, targets);
        } else if (const auto* anonymize = std::get_if<Anonymize>(&step)) {
            anonymises = true;
            const auto is_map = [&](const Targets::File& file) {
                return file.extended && file.path == anonymize->map_file;
            };
            if (!anonymize->map_file.empty() && std::none_of(targets.files.begin(), targets.files.end(), is_map)) {
                targets.files.push_back({.path = anonymize->map_file, .revealing = true, .extended = true});
            }
        }
    }
    return anonymises;
}

} // namespace

Targets targets_of(const Job& job, const std::vector<Located>& inputs) {
    Targets targets{.force = job.force, .sync = job.sync, .dry_run = job.dry_run};
    bool all_anonymised = add_files_of(job.steps, targets);
    for (const Input& input : job.inputs) {
        all_anonymised = add_files_of(input.steps, targets) || all_anonymised;
    }
    for (const Output& output : job.outputs) {
        const bool anonymised = add_files_of(output.steps, targets) || all_anonymised;
        if (output.kind == Output::Kind::archive) {
            targets.folders.push_back({.path = output.path, .shared = anonymised});
        } else {
            targets.files.push_back({.path = output.path, .revealing = !anonymised});
        }
    }
    if (!job.summary.empty()) {
        targets.files.push_back({.path = job.summary, .revealing = true});
    }
    for (const Located& input : inputs) {
        protect_input(input, targets);
    }
    for (const MetricInput& metrics : job.metrics) {
        targets.read.push_back({resolved(metrics.path), metrics.path});
    }
    for (const std::string& path : job.read_from) {
        protect_file(path == "-" ? "/dev/stdin" : path, targets);
    }
    return targets;
}

} // namespace froom::pipeline
