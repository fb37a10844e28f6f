#include "pipeline/placement/destinations.hpp"

#include "model/error.hpp"
#include "otf2/layout.hpp"
#include "parallel/stop.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// Both are resolved.
bool lies_in(const std::string& path, const std::string& folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

struct Targets {
    std::vector<std::string> folders;
    std::vector<std::string> files;
    /// The files that tell what anonymising has hidden.
    std::vector<std::string> revealing;

    explicit Targets(const Job& job) {
        add_maps(job.steps);
        for (const Input& input : job.inputs) {
            add_maps(input.steps);
        }
        for (const Output& output : job.outputs) {
            (output.kind == Output::Kind::archive ? folders : files).push_back(output.path);
            add_maps(output.steps);
        }
        if (!job.summary.empty()) {
            files.push_back(job.summary);
            revealing.insert(revealing.end(), anonymises_ ? 1 : 0, job.summary);
        }
    }

private:
    void add_maps(const std::vector<Step>& steps) {
        for (const Step& step : steps) {
            const auto* anonymize = std::get_if<Anonymize>(&step);
            anonymises_ = anonymises_ || anonymize != nullptr;
            if (anonymize != nullptr && !anonymize->map_file.empty()) {
                files.push_back(anonymize->map_file);
                revealing.push_back(anonymize->map_file);
            }
        }
    }

    bool anonymises_ = false;
};

/// The files and folders that make up each input, resolved, with the input's path.
std::vector<std::pair<std::string, std::string>> parts_of_inputs(const Job& job, const std::vector<Located>& inputs) {
    std::vector<std::pair<std::string, std::string>> parts;
    for (const Located& input : inputs) {
        if (!input.is_archive) {
            parts.emplace_back(resolved(input.path), input.path);
            continue;
        }
        // The way to the folder is resolved once, since the root does this for every input.
        const fs::path anchor = fs::absolute(input.path);
        const std::string path = resolved(anchor.parent_path()) / anchor.filename();
        const otf2::ArchiveLayout layout{path.substr(0, path.size() - otf2::anchor_suffix.size())};
        for (const std::string& part : {path, layout.base, layout.global_definitions(), layout.markers()}) {
            parts.emplace_back(fs::is_symlink(part) ? resolved(part) : part, input.path);
        }
    }
    for (const MetricInput& metrics : job.metrics) {
        parts.emplace_back(resolved(metrics.path), metrics.path);
    }
    return parts;
}

void check_targets(const Job& job, const std::vector<Located>& inputs) {
    const Targets targets(job);
    const auto parts = parts_of_inputs(job, inputs);
    std::set<std::string> seen;
    for (const auto* list : {&targets.folders, &targets.files}) {
        for (const std::string& target : *list) {
            if (target.empty()) {
                fail<UsageError>("an output has no path.");
            }
            const std::string path = resolved(target);
            if (!seen.insert(path).second) {
                fail<UsageError>("{} is named as an output twice.", target);
            }
            for (const auto& [part, input] : parts) {
                if (lies_in(path, part) || lies_in(part, path)) {
                    fail("the output {} {} the input {}, and inputs are never changed; choose another output.", target,
                         path == part          ? "is part of"
                         : lies_in(path, part) ? "lies inside"
                                               : "holds",
                         input);
                }
            }
        }
    }
    for (const std::string& outer : targets.folders) {
        for (const std::string& inner : targets.folders) {
            if (&inner != &outer && lies_in(resolved(inner), resolved(outer))) {
                fail<UsageError>("the output {} lies inside the output {}.", inner, outer);
            }
        }
        for (const std::string& file : targets.revealing) {
            if (lies_in(resolved(file), resolved(outer))) {
                fail<UsageError>("{} holds the real names, so it may not lie in {}, which is to be shared.", file,
                                 outer);
            }
        }
    }
}

} // namespace

Destinations::Destinations(parallel::World& world, const Job& job, const std::vector<Located>& inputs)
    : world_(world), sync_(job.sync) {
    if (world.is_root()) {
        check_targets(job, inputs);
        claim(job);
    }
    folder_paths_ = world.broadcast(std::move(folder_paths_));
    check_shared();
}

void Destinations::claim(const Job& job) {
    const Targets targets(job);
    for (const std::string& folder : targets.folders) {
        if (job.dry_run) {
            OutputFolder::check(folder, job.force);
        } else {
            folder_paths_[folder] = folders_.emplace_back(folder, job.force).work();
        }
    }
    for (const std::string& file : job.dry_run ? std::vector<std::string>() : targets.files) {
        const std::string path = resolved(file);
        const auto around = std::find_if(folder_paths_.begin(), folder_paths_.end(),
                                         [&](const auto& folder) { return lies_in(path, resolved(folder.first)); });
        if (around == folder_paths_.end()) {
            file_paths_[file] = files_.emplace_back(fs::is_symlink(file) ? path : file).path();
        } else {
            // It appears with the archive around it.
            file_paths_[file] = around->second + path.substr(resolved(around->first).size());
            fs::create_directories(fs::path(file_paths_[file]).parent_path());
        }
    }
}

void Destinations::check_shared() {
    for (const auto& [target, work] : folder_paths_) {
        if (::access(work.c_str(), W_OK) != 0) {
            std::array<char, 256> host{};
            ::gethostname(host.data(), host.size() - 1);
            fail("the output folder {} is not shared by all nodes: rank {} on {} cannot reach it.\n"
                 "  Choose a folder on a shared file system, or run on one node.",
                 target, world_.rank(), host.data());
        }
    }
    world_.barrier();
}

std::string Destinations::work_path(const std::string& path) const {
    const auto& paths = folder_paths_.contains(path) ? folder_paths_ : file_paths_;
    return paths.contains(path) ? paths.at(path) : "";
}

void Destinations::sync() {
    world_.barrier();
    for (const auto& [target, work] : sync_ ? folder_paths_ : decltype(folder_paths_)()) {
        io::sync_file_system(work);
    }
    world_.barrier();
    parallel::ignore_stop_requests();
}

void Destinations::commit() {
    if (sync_) {
        for (const auto& [target, work] : file_paths_) {
            io::File::open(work).sync();
        }
    }
    for (OutputFolder& folder : folders_) {
        folder.commit(sync_);
    }
    for (io::PendingFile& file : files_) {
        file.commit();
    }
}

} // namespace froom::pipeline
