#include "pipeline/engine/locate.hpp"

#include "model/error.hpp"
#include "model/listing.hpp"
#include "model/text.hpp"
#include "otf2/id_resolver.hpp"
#include "pipeline/engine/file_sets.hpp"
#include "pipeline/engine/file_tree.hpp"
#include "pipeline/engine/labels.hpp"
#include "pipeline/placement/output_folder.hpp"

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// What one of the job's inputs stands for.
struct Argument {
    /// A file beneath a folder, or a folder that is one log.
    struct Candidate {
        std::string path;
        /// Null until the file has been looked into.
        const TreeNode* node = nullptr;
    };

    std::vector<Located> inputs;
    std::vector<Candidate> candidates;
    bool is_searched = false;
    /// Also if --salvage has left them out.
    bool has_archives = false;
    bool has_own_archives = false;
};

/// Decides on the root, from the tree, what the job's inputs stand for.
class Locator {
public:
    Locator(const Job& job, const std::vector<TreeNode>& tree, Findings& findings)
        : job_(job), tree_(tree), findings_(findings), arguments_(tree.empty() ? 0 : job.inputs.size()) {
        for (entry_ = 0; entry_ < arguments_.size(); ++entry_) {
            locate(job.inputs[entry_].path, tree[entry_]);
        }
    }

    /// The files whose content decides. Beside archives they only make a notice, which is not worth a long search.
    std::vector<std::string> open_questions() {
        constexpr std::size_t most_for_a_notice = 1000;
        std::vector<std::string> paths;
        for (Argument& argument : arguments_) {
            if (argument.has_archives && argument.candidates.size() > most_for_a_notice) {
                argument.candidates.resize(most_for_a_notice);
            }
            for (const auto& [path, node] : argument.candidates) {
                paths.insert(paths.end(), node == nullptr ? 1 : 0, path);
            }
            check_input_count(paths.size());
        }
        return paths;
    }

    std::vector<Located> finish(const std::vector<TreeNode>& answers) {
        auto answer = answers.begin();
        for (Argument& argument : arguments_) {
            for (Argument::Candidate& candidate : argument.candidates) {
                candidate.node = candidate.node == nullptr ? &*answer++ : candidate.node;
            }
        }
        for (std::size_t at = 0; at < job_.metrics.size() && !answers.empty(); ++at) {
            used_.insert(resolved(job_.metrics[at].path));
        }
        for (entry_ = 0; entry_ < arguments_.size(); ++entry_) {
            if (arguments_[entry_].is_searched && !arguments_[entry_].has_archives) {
                take_logs();
            }
        }
        std::vector<Located> all;
        for (entry_ = 0; entry_ < arguments_.size(); ++entry_) {
            Argument& argument = arguments_[entry_];
            if (argument.has_archives) {
                mention_logs();
            }
            std::move(argument.inputs.begin(), argument.inputs.end(), std::back_inserter(all));
        }
        return all;
    }

private:
    void locate(const fs::path& path, const TreeNode& node) {
        if (node.type == TreeNode::Type::absent) {
            leave_out(fmt::format("{} does not exist.", path.string()));
        } else if (node.type == TreeNode::Type::file && !node.archives.empty()) {
            add(node.archives.front().located, path, name_of_folder(path.parent_path()));
        } else if (node.type == TreeNode::Type::file || node.is_log) {
            add_log(path, node);
            used_.insert(node.log.resolved);
        } else {
            arguments_[entry_].is_searched = true;
            std::set<FileIdentity> visited;
            descend(path, node, true, visited);
        }
    }

    void descend(const fs::path& folder, const TreeNode& node, bool seeks_logs, std::set<FileIdentity>& visited) {
        Argument& argument = arguments_[entry_];
        if (node.type != TreeNode::Type::folder) {
            fail("{}", node.cause.empty() ? folder.string() + " has changed." : node.cause);
        }
        const bool named = visited.empty();
        if (!visited.insert(node.identity).second) {
            return; // reached again, through a link
        }
        for (const auto& [located, is_own] : node.archives) {
            (is_own ? argument.has_own_archives : argument.has_archives) = true;
            if (!is_own) {
                add(located, folder / located.path, name_of_folder(folder));
            }
        }
        if (node.archives.empty() && !named && node.has_work_folder) {
            return;
        }
        if (node.archives.empty() && node.has_remains) {
            argument.has_archives = true;
            leave_out(fmt::format("{} holds files of an OTF2 archive, but its anchor (*.otf2) is missing; the run may "
                                  "have been killed before it wrote its definitions.",
                                  folder.string()));
            return;
        }
        if (seeks_logs && (node.archives.empty() || !node.archives.front().is_own)) {
            add_candidates(folder, node);
        }
        for (const TreeNode::Subfolder& below : node.folders) {
            if (node.archives.empty()) {
                descend(folder / below.name, tree_.at(below.node),
                        seeks_logs && !node.is_log && !below.name.starts_with('.'), visited);
            } else if (seeks_logs) {
                add_candidates(folder / below.name, tree_.at(below.node));
            }
        }
    }

    void add_candidates(const fs::path& folder, const TreeNode& node) {
        auto& candidates = arguments_[entry_].candidates;
        if (node.is_log) {
            candidates.push_back({folder, &node});
            return;
        }
        for (const std::string& name : node.files) {
            candidates.push_back({folder / name});
        }
    }

    void take_logs() {
        const Argument& argument = arguments_[entry_];
        const std::string& folder = job_.inputs[entry_].path;
        std::vector<std::string> taken;
        std::vector<std::string> others;
        std::set<std::string> companions;
        for (const auto& [path, node] : argument.candidates) {
            if (node->is_log) {
                add_companions(path, companions);
            }
        }
        for (const auto& [path, node] : argument.candidates) {
            if (companions.contains(path)) {
                continue;
            }
            if (!node->is_log) {
                others.push_back(within(folder, path));
            } else if (used_.insert(node->log.resolved).second) {
                taken.push_back(within(folder, path));
                add_log(path, *node);
            }
        }
        if (taken.empty() && others.size() == argument.candidates.size()) {
            leave_out(fmt::format(
                "{} holds no OTF2 archive{}, and no log of a kind that froom-mpi recognises.{}", folder,
                argument.has_own_archives ? " but those that froom-mpi wrote, which count only when they are named"
                                          : "",
                others.empty() ? "" : fmt::format(" Name a file to have it read all the same: {}.", listing(others))));
            return;
        }
        findings_.note(Severity::notice, "",
                       taken.empty()
                           ? fmt::format("the logs in {} are among the inputs already.", folder)
                           : fmt::format("{} stands for {}: {}", folder, counted(taken.size(), "log"), listing(taken)));
        if (!others.empty()) {
            findings_.note(Severity::notice, "",
                           fmt::format("passed over in {}, and read only if named: {}", folder, listing(others)));
        }
    }

    void mention_logs() {
        const std::string& folder = job_.inputs[entry_].path;
        std::vector<std::string> logs;
        for (const auto& [path, node] : arguments_[entry_].candidates) {
            if (node->is_log && used_.insert(node->log.resolved).second) {
                logs.push_back(path);
            }
        }
        if (!logs.empty()) {
            findings_.note(Severity::notice, "",
                           fmt::format("{} stands for its {}, and not for the {} in it: {}. To include them, name "
                                       "them or their folder as further inputs, or files of metrics with --metrics.",
                                       folder, counted(arguments_[entry_].inputs.size(), "archive"),
                                       counted(logs.size(), "other log"), listing(logs)));
        }
    }

    static std::string within(const std::string& folder, const std::string& path) {
        return path.substr(path.find_first_not_of('/', folder.size()));
    }

    void leave_out(const std::string& cause) {
        if (!job_.salvage) {
            throw Damage(cause, otf2::skip_input_remedy);
        }
        findings_.note(Severity::loss, "", cause + " It is left out.");
    }

    void add_log(const std::string& path, const TreeNode& node) {
        add(node.log, path, node.type == TreeNode::Type::folder ? name_of_folder(path) : name_of_file(path));
    }

    void add(Located located, std::string path, std::string name) {
        check_input_count(++count_);
        located.path = std::move(path);
        located.label = std::move(name);
        located.entry = entry_;
        arguments_[entry_].inputs.push_back(std::move(located));
    }

    const Job& job_;
    const std::vector<TreeNode>& tree_;
    Findings& findings_;
    std::vector<Argument> arguments_;
    std::size_t entry_ = 0;
    std::size_t count_ = 0;
    /// The logs that the job reads, resolved. A search does not take them again.
    std::set<std::string> used_;
};

} // namespace

void check_input_count(std::size_t inputs) {
    if (inputs > max_inputs) {
        fail("there are more than {} inputs, which is the limit.", grouped(max_inputs));
    }
}

std::vector<Located> locate_inputs(Session& session, const Job& job) {
    check_input_count(job.inputs.size());
    const std::vector<TreeNode> tree = scan_tree(session.world, job.inputs);
    Locator locator(job, tree, session.findings);
    std::vector<Located> inputs = locator.finish(recognise_logs(session.world, locator.open_questions()));
    gather_file_sets(inputs, session.findings);
    choose_labels(job, inputs);
    return session.world.broadcast(std::move(inputs));
}

} // namespace froom::pipeline
