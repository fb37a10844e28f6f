#include "pipeline/engine/labels.hpp"

#include "model/error.hpp"

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

using PathParts = std::vector<std::string>;

fs::path normal_path(const fs::path& path) {
    const fs::path normal = fs::absolute(path.empty() ? "." : path).lexically_normal();
    return normal.has_filename() ? normal : normal.parent_path();
}

/// For each of the inputs, what is left of its path without the beginning and the end that all have, joined by "-".
/// The names of the files count only where the folders do not tell them apart.
std::vector<std::string> differing_parts(const std::vector<Located*>& inputs) {
    std::set<fs::path> folders;
    for (const Located* input : inputs) {
        folders.insert(normal_path(input->path).parent_path());
    }
    std::vector<PathParts> paths;
    for (const Located* input : inputs) {
        fs::path path = normal_path(input->path);
        path = folders.size() == inputs.size() ? path.parent_path()
               : input->is_archive             ? path.replace_extension()
                                               : path;
        paths.emplace_back(std::next(path.begin()), path.end());
    }
    const PathParts& first = paths.front();
    auto front = std::ssize(first);
    for (const PathParts& path : paths) {
        front = std::mismatch(first.begin(), first.begin() + front, path.begin(), path.end()).first - first.begin();
    }
    auto back = std::ssize(first) - front;
    for (const PathParts& path : paths) {
        back = std::mismatch(first.rbegin(), first.rbegin() + back, path.rbegin(), path.rend() - front).first -
               first.rbegin();
    }
    std::vector<std::string> parts;
    for (const PathParts& path : paths) {
        std::string& text = parts.emplace_back();
        std::for_each(path.begin() + front, path.end() - back,
                      [&](const std::string& part) { text.append(text.empty() ? "" : "-").append(part); });
    }
    return parts;
}

class Labeller {
public:
    Labeller(const Job& job, std::vector<Located>& inputs) : job_(job) {
        std::vector<std::size_t> counts(job.inputs.size());
        for (const Located& input : inputs) {
            ++counts[input.entry];
        }
        for (Located& input : inputs) {
            const std::string& given = job.inputs[input.entry].label;
            if (given.empty() || counts[input.entry] > 1) {
                input.label = prefix_of(input) + (input.label.empty() ? "input" : input.label);
                by_name_[input.label].push_back(&input);
                open_.push_back(&input);
            } else if (input.label = given; !taken_.insert(given).second) {
                fail<UsageError>("the label '{}' is given twice.", given);
            }
        }
    }

    /// run, run-2, run-3
    void number_repeats() {
        std::vector<Located*> repeats;
        std::copy_if(open_.begin(), open_.end(), std::back_inserter(repeats),
                     [&](const Located* input) { return !taken_.insert(input->label).second; });
        std::map<std::string, std::size_t> last_number;
        for (Located* input : repeats) {
            const std::string name = input->label;
            std::size_t& number = last_number.try_emplace(name, 1).first->second;
            do {
                input->label = fmt::format("{}-{}", name, ++number);
            } while (!taken_.insert(input->label).second);
        }
    }

    /// "before" for before/run, or "before-run" where that is not enough. A numbered label never changes its meaning.
    void name_repeats() {
        std::map<std::string, std::vector<std::string>> parts;
        std::map<std::string, std::size_t> uses;
        for (const auto& [name, inputs] : by_name_) {
            if (inputs.size() > 1) {
                for (const std::string& part : parts[name] = differing_parts(inputs)) {
                    ++uses[part];
                }
            }
        }
        for (const auto& [name, own] : parts) {
            const bool enough = std::all_of(own.begin(), own.end(), [&](const std::string& part) {
                return part.empty() || (uses.at(part) == 1 && !taken_.contains(part));
            });
            for (std::size_t at = 0; at < own.size(); ++at) {
                Located& input = *by_name_.at(name)[at];
                const std::string prefix = prefix_of(input);
                std::string label = prefix + own[at] + (enough ? "" : "-" + name.substr(prefix.size()));
                if (!own[at].empty() && taken_.insert(label).second) {
                    input.numbered_label = std::exchange(input.label, std::move(label));
                }
            }
        }
    }

private:
    [[nodiscard]] std::string prefix_of(const Located& input) const {
        const std::string& given = job_.inputs[input.entry].label;
        return given.empty() ? "" : given + '-';
    }

    const Job& job_;
    /// Those whose label the user has not chosen.
    std::vector<Located*> open_;
    std::map<std::string, std::vector<Located*>> by_name_;
    std::set<std::string> taken_;
};

} // namespace

void choose_labels(const Job& job, std::vector<Located>& inputs) {
    Labeller labeller(job, inputs);
    labeller.number_repeats();
    labeller.name_repeats();
}

std::string name_of_file(const std::string& file) {
    const fs::path path(file);
    const std::string ending = path.extension();
    return (ending == ".gz" || ending == ".zst" || ending == ".zstd" || ending == ".lz4" ? path.stem() : path).stem();
}

std::string name_of_folder(const std::string& folder) {
    return normal_path(folder).filename();
}

Job with_chosen_labels(Job job, const std::vector<Located>& inputs) {
    for (const Located& input : inputs) {
        if (input.numbered_label.empty()) {
            continue;
        }
        for (auto* by_label : {&job.origins, &job.shifts}) {
            if (auto setting = by_label->extract(input.numbered_label)) {
                if (!by_label->emplace(input.label, setting.mapped()).second) {
                    fail<UsageError>("{} is given twice for '{}', once as '{}'.",
                                     by_label == &job.origins ? "--origin" : "--shift", input.label, setting.key());
                }
            }
        }
        for (auto* options : {&job.sources.columns, &job.sources.interleave}) {
            for (std::string& option : *options) {
                if (option.starts_with(input.numbered_label + '=')) {
                    option.replace(0, input.numbered_label.size(), input.label);
                }
            }
        }
    }
    return job;
}

} // namespace froom::pipeline
