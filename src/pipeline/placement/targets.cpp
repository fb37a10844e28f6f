#include "pipeline/placement/targets.hpp"

#include "model/error.hpp"
#include "pipeline/placement/output_folder.hpp"
#include "pipeline/placement/output_stream.hpp"
#include "pipeline/placement/own_files.hpp"

namespace froom::pipeline {
namespace {

void check_against_inputs(const std::string& target, const std::vector<Targets::Read>& read) {
    const std::string path = resolved(target);
    for (const auto& [part, input] : read) {
        if (lies_in(path, part) || lies_in(part, path)) {
            fail("the output {} {} the input {}, and inputs are never changed; choose another output.", target,
                 path == part          ? "is part of"
                 : lies_in(path, part) ? "lies inside"
                                       : "holds",
                 input);
        }
    }
}

} // namespace

bool lies_in(const std::string& path, const std::string& folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

void check_overlaps(const Targets& targets) {
    std::set<std::string> seen;
    const auto check = [&](const std::string& target) {
        if (target.empty()) {
            fail<UsageError>("an output has no path.");
        }
        if (!seen.insert(resolved(target)).second) {
            fail<UsageError>("{} is named as an output twice.", target);
        }
        check_against_inputs(target, targets.read);
    };
    for (const Targets::Folder& folder : targets.folders) {
        check(folder.path);
    }
    for (const Targets::File& file : targets.files) {
        if (!is_stream(file.path)) {
            check(file.path);
        }
    }
    for (const Targets::Folder& outer : targets.folders) {
        for (const Targets::Folder& inner : targets.folders) {
            if (&inner != &outer && lies_in(resolved(inner.path), resolved(outer.path))) {
                fail<UsageError>("the output {} lies inside the output {}.", inner.path, outer.path);
            }
        }
        for (const Targets::File& file : targets.files) {
            if (outer.shared && file.revealing && !is_stream(file.path) &&
                lies_in(resolved(file.path), resolved(outer.path))) {
                fail<UsageError>("{} holds the real names, so it may not lie in {}, which is to be shared.", file.path,
                                 outer.path);
            }
        }
    }
}

void check_replaceable(const Targets::File& file, bool force) {
    namespace fs = std::filesystem;
    std::error_code absent;
    const fs::file_status status = fs::status(file.path, absent);
    if (!fs::exists(status)) {
        return;
    }
    if (!fs::is_regular_file(status)) {
        fail("cannot write {}: it is {}.", file.path, fs::is_directory(status) ? "a folder" : "no regular file");
    }
    if (force || file.extended || fs::is_empty(file.path)) {
        return;
    }
    if (const OwnFile kind = own_file(file.path); kind != OwnFile::result) {
        const char* const cause =
            file.path.ends_with(".folded") ? "its format does not tell who wrote it" : "froom-mpi did not write it";
        fail("{} exists, and {}; choose another output, or --force replaces it.", file.path,
             kind == OwnFile::aliases ? "is a map of aliases" : cause);
    }
}

} // namespace froom::pipeline
