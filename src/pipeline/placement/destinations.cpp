#include "pipeline/placement/destinations.hpp"

#include "model/error.hpp"
#include "model/listing.hpp"
#include "parallel/stop.hpp"
#include "pipeline/placement/own_files.hpp"

#include <unistd.h>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// The reports, exports and summaries that earlier jobs have left in a folder that is now to be shared.
std::vector<fs::path> earlier_results(const std::string& shown, const std::set<fs::path>& rewritten,
                                      Findings& findings) {
    const fs::path folder = resolved(shown);
    std::vector<fs::path> files = fs::exists(folder) ? FolderContents(folder).others : std::vector<fs::path>();
    std::vector<fs::path> results;
    std::vector<std::string> removed;
    std::vector<std::string> kept;
    for (std::size_t at = 0; at < files.size(); ++at) {
        const fs::path file = files[at];
        const std::string name = file.lexically_relative(folder);
        if (fs::is_directory(fs::symlink_status(file))) {
            const std::set<fs::path> below(fs::directory_iterator(file), {});
            files.insert(files.end(), below.begin(), below.end());
        } else if (!rewritten.contains(file)) {
            const OwnFile kind = fs::is_regular_file(file) ? own_file(file) : OwnFile::none;
            if (kind == OwnFile::aliases) {
                fail("{} in {} holds the real names, and the folder is to be shared; move it away.", name, shown);
            }
            (kind == OwnFile::result ? removed : kept).push_back(name);
            results.insert(results.end(), kind == OwnFile::result ? 1 : 0, file);
        }
    }
    if (!removed.empty()) {
        findings.note(Severity::notice, "",
                      fmt::format("earlier results in {} may hold real names, and go with its old archive: {}", shown,
                                  listing(removed)));
    }
    if (!kept.empty()) {
        findings.note(Severity::warning, "",
                      fmt::format("your own files in {} stay, and are not anonymised: {}", shown, listing(kept)));
    }
    return results;
}

} // namespace

Destinations::Destinations(Context context, Targets targets) : world_(context.world), targets_(std::move(targets)) {
    if (world_.is_root()) {
        check(context.findings);
        if (!targets_.dry_run) {
            claim();
        }
    }
    targets_.read = {};
    std::tie(folder_paths_, targets_.sync) = world_.broadcast(std::pair(std::move(folder_paths_), targets_.sync));
    check_shared();
}

void Destinations::check(Findings& findings) {
    check_overlaps(targets_);
    for (const Targets::File& file : targets_.files) {
        if (!is_stream(file.path)) {
            check_replaceable(file, targets_.force);
            superseded_.insert(resolved(file.path));
        }
    }
    for (const Targets::Folder& folder : targets_.folders) {
        OutputFolder::check(folder.path, targets_.force);
        if (folder.shared) {
            const auto results = earlier_results(folder.path, superseded_, findings);
            superseded_.insert(results.begin(), results.end());
        }
    }
}

void Destinations::claim() {
    for (const Targets::Folder& folder : targets_.folders) {
        folder_paths_[folder.path] = folders_.emplace_back(folder.path, targets_.force).work();
    }
    for (const Targets::File& target : targets_.files) {
        const std::string& file = target.path;
        if (is_stream(file)) {
            if (file_paths_.contains(file)) {
                fail<UsageError>("{} is named as an output twice.", file);
            }
            file_paths_[file] = streams_.emplace_back(file, [&] { world_.poll(); }).path();
            continue;
        }
        const std::string path = resolved(file);
        const auto around = std::find_if(folder_paths_.begin(), folder_paths_.end(),
                                         [&](const auto& folder) { return lies_in(path, resolved(folder.first)); });
        if (around == folder_paths_.end()) {
            if (!target.extended) {
                file_paths_[file] = files_.emplace_back(fs::is_symlink(file) ? path : file).path();
            }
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

bool Destinations::takes_standard_output() const {
    return std::any_of(targets_.files.begin(), targets_.files.end(),
                       [](const Targets::File& file) { return descriptor_named(file.path) == STDOUT_FILENO; });
}

void Destinations::sync() {
    world_.barrier();
    for (const auto& [target, work] : targets_.sync ? folder_paths_ : decltype(folder_paths_)()) {
        io::sync_file_system(work);
    }
    world_.barrier();
    parallel::ignore_stop_requests();
}

void Destinations::commit() {
    // All that can still fail comes before the first move.
    for (const Targets::File& file : targets_.files) {
        if (!is_stream(file.path) && file_paths_.contains(file.path)) {
            check_replaceable(file, targets_.force);
            if (targets_.sync) {
                io::File::open(file_paths_.at(file.path)).sync();
            }
        }
    }
    for (const OutputFolder& folder : folders_) {
        folder.check_unchanged();
    }
    for (OutputStream& stream : streams_) {
        stream.commit();
    }
    for (OutputFolder& folder : folders_) {
        folder.commit(superseded_, targets_.sync);
    }
    for (io::PendingFile& file : files_) {
        file.commit();
    }
}

} // namespace froom::pipeline
