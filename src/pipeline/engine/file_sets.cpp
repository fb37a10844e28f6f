#include "pipeline/engine/file_sets.hpp"

#include "sources/companions.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace froom::pipeline {

void add_companions(const std::string& log, std::set<std::string>& paths) {
    if (log.find(".trc") != std::string::npos || log.find(".prv") != std::string::npos) {
        const std::vector<std::string> companions = sources::companions_of(log);
        std::remove_copy(companions.begin(), companions.end(), std::inserter(paths, paths.end()), log);
    }
}

void gather_file_sets(std::vector<Located>& inputs, Findings& findings) {
    const auto folder_of = [](const Located& input) { return std::filesystem::path(input.path).parent_path(); };
    std::set<std::string> companions;
    std::set<std::string> with_threads;
    for (const Located& input : inputs) {
        add_companions(input.path, companions);
        if (!companions.empty() && sources::tau_node_of(input.path)) {
            with_threads.insert(folder_of(input));
        }
    }
    if (companions.empty()) {
        return;
    }
    std::vector<Located> kept;
    std::map<std::pair<std::string, std::uint16_t>, std::size_t> nodes;
    std::set<std::string> gathered;
    for (Located& input : inputs) {
        if (companions.contains(input.path)) {
            continue;
        }
        if (std::filesystem::path(input.path).filename() == "tau.trc" && with_threads.contains(folder_of(input))) {
            findings.note(Severity::notice, "",
                          fmt::format("{} is passed over, since the files that it merges are read.", input.path));
            continue;
        }
        std::set<std::string> own;
        add_companions(input.resolved, own);
        input.linked.insert(input.linked.end(), own.begin(), own.end());
        if (const auto node = sources::tau_node_of(input.path); node && gathered.insert(input.path).second) {
            if (const auto [first, is_new] = nodes.try_emplace({folder_of(input), *node}, kept.size()); !is_new) {
                Located& log = kept[first->second];
                log.more_files.push_back(input.path);
                log.linked.push_back(input.resolved);
                log.weight += input.weight;
                continue;
            }
        }
        kept.push_back(std::move(input));
    }
    inputs = std::move(kept);
}

} // namespace froom::pipeline
