#include "pipeline/engine/file_tree.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/anchor_file.hpp"
#include "pipeline/placement/own_files.hpp"
#include "sources/source.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// A path to look at.
struct Visit {
    std::string path;
    /// Empty if it is not known yet.
    std::string resolved;
    bool named = false;
    /// It lies beside an archive, so only its logs are of interest, and only for a notice.
    bool is_last = false;
    FROOM_FIELDS(path, resolved, named, is_last)
};

/// Collective: on the root, `look(item)` for each of the root's items.
template <class Item, class Look>
std::vector<TreeNode> look_in_shares(parallel::World& world, const std::vector<Item>& items, Look look) {
    std::vector<std::vector<Item>> shares(static_cast<std::size_t>(world.size()));
    for (std::size_t at = 0; at < items.size(); ++at) {
        shares[at * shares.size() / items.size()].push_back(items[at]);
    }
    std::vector<TreeNode> nodes;
    for (const Item& item : world.scatter(std::move(shares))) {
        nodes.push_back(look(item));
        world.poll();
    }
    return world.concatenate(std::move(nodes));
}

std::string without_links(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path.empty() ? "." : path, error);
    return error ? fs::absolute(path) : real; // the failure shows when the input is opened
}

Located located_from(const struct stat& status, std::string path, std::string resolved) {
    constexpr std::uint64_t cost_of_opening = 16U << 10U;
    const Wide written = Wide{status.st_mtim.tv_sec} * nanoseconds_per_second + status.st_mtim.tv_nsec;
    return {.path = std::move(path),
            .weight = static_cast<std::uint64_t>(status.st_size) + cost_of_opening,
            .written = static_cast<Nanoseconds>(written),
            .resolved = std::move(resolved)};
}

/// `status` is the anchor's, and `is_link` takes a name in its folder.
Located located_archive(const fs::path& anchor, struct stat status, const fs::path& resolved_folder,
                        const std::function<bool(const std::string&)>& is_link) {
    const otf2::ArchiveLayout names{anchor.stem()};
    struct stat definitions {};
    ::stat((anchor.parent_path() / names.global_definitions()).c_str(), &definitions);
    status.st_size = definitions.st_size;
    Located located = located_from(status, anchor, resolved_folder / anchor.filename());
    located.is_archive = true;
    for (const std::string& name : {names.anchor(), names.base, names.global_definitions(), names.markers()}) {
        if (is_link(name)) {
            located.linked.push_back(without_links(anchor.parent_path() / name));
        }
    }
    return located;
}

/// What is no folder, or cannot be listed because of `listing_error`.
TreeNode look_at_file(const fs::path& path, int listing_error) {
    TreeNode node{.type = TreeNode::Type::unusable};
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) {
        node.type = errno == ENOENT || errno == ENOTDIR ? TreeNode::Type::absent : node.type;
        node.cause = fmt::format("cannot examine {}: {}.", path.string(), std::strerror(errno));
    } else if (S_ISDIR(status.st_mode)) {
        node.cause = fmt::format("cannot read the folder {}: {}.", path.string(), std::strerror(listing_error));
    } else if (!S_ISREG(status.st_mode)) {
        node.cause = fmt::format("{} is neither a file nor a folder.", path.string());
    } else if (node.type = TreeNode::Type::file; path.extension() == otf2::anchor_suffix) {
        const auto is_link = [&](const std::string& name) {
            std::error_code absent;
            return fs::is_symlink(path.parent_path() / name, absent);
        };
        node.archives.push_back({located_archive(path, status, without_links(path.parent_path()), is_link)});
    } else {
        node.log = located_from(status, path, without_links(path));
    }
    return node;
}

struct FolderEntry {
    bool is_link = false;
    bool is_folder = false;
    bool is_file = false;
};

std::map<std::string, FolderEntry> read_entries(DIR* folder, const std::string& path) {
    std::map<std::string, FolderEntry> entries;
    errno = 0;
    for (const dirent* entry = nullptr; (entry = ::readdir(folder)) != nullptr; errno = 0) {
        const std::string name = static_cast<const char*>(entry->d_name);
        struct stat status {};
        status.st_mode = static_cast<mode_t>(DTTOIF(entry->d_type));
        if (entry->d_type == DT_UNKNOWN) {
            ::fstatat(::dirfd(folder), name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
        }
        const bool is_link = S_ISLNK(status.st_mode);
        if (is_link) {
            ::fstatat(::dirfd(folder), name.c_str(), &status, 0);
        }
        if (name != "." && name != "..") {
            entries[name] = {is_link, S_ISDIR(status.st_mode), S_ISREG(status.st_mode)};
        }
    }
    if (errno != 0) {
        io::fail_with_errno("read the folder", path);
    }
    return entries;
}

/// Sorts the entries into `node`, and returns the names of the anchors.
std::vector<std::string> classify_entries(const std::map<std::string, FolderEntry>& entries, TreeNode& node) {
    std::vector<std::string> anchors;
    for (const auto& [name, entry] : entries) {
        const std::string ending = fs::path(name).extension();
        const std::string stem = name.substr(0, name.size() - ending.size());
        if (entry.is_folder && name.ends_with(work_folder_suffix)) {
            node.has_work_folder |= name == work_folder_suffix;
        } else if (entry.is_folder) {
            node.folders.push_back({name, entry.is_link});
        } else if (ending == otf2::anchor_suffix) {
            anchors.push_back(name);
        } else if (ending == ".evt" || ending == ".def") {
            node.has_remains |= stem == otf2::archive_name || stem.find_first_not_of("0123456789") == std::string::npos;
        } else if (entry.is_file && !name.starts_with('.') && ending != ".marker" &&
                   std::find(companion_names.begin(), companion_names.end(), name) == companion_names.end()) {
            node.files.push_back(name);
        }
    }
    // Score-P makes its event folder at the start of a run, and fills it at the end.
    const auto events = entries.find(std::string(otf2::archive_name));
    node.has_remains |= entries.contains("scorep.cfg") && events != entries.end() && events->second.is_folder;
    std::sort(node.files.begin(), node.files.end(), natural_less);
    std::sort(node.folders.begin(), node.folders.end(),
              [](const auto& a, const auto& b) { return natural_less(a.name, b.name); });
    std::sort(anchors.begin(), anchors.end(), natural_less);
    return anchors;
}

/// What cannot be read is no log. It was not asked for by name, and is listed among the files that are passed over.
bool content_says(bool (*test)(const std::string&), const std::string& path) {
    try {
        return test(path);
    } catch (const Error&) {
        return false;
    }
}

TreeNode look_at(const Visit& visit) {
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(visit.path.c_str()), ::closedir);
    struct stat status {};
    if (!folder || ::fstat(::dirfd(folder.get()), &status) != 0) {
        return look_at_file(visit.path, errno);
    }
    TreeNode node{.type = TreeNode::Type::folder, .identity = {status.st_dev, status.st_ino}};
    node.log = located_from(status, visit.path, visit.resolved.empty() ? without_links(visit.path) : visit.resolved);
    const auto entries = read_entries(folder.get(), visit.path);
    const std::vector<std::string> anchors = classify_entries(entries, node);
    check_input_count(anchors.size());
    if (visit.is_last && !anchors.empty()) {
        return {};
    }
    const auto entry = [&](const std::string& name) {
        const auto found = entries.find(name);
        return found == entries.end() ? FolderEntry() : found->second;
    };
    for (const std::string& name : anchors) {
        const fs::path anchor = fs::path(visit.path) / name;
        struct stat of_anchor {};
        ::stat(anchor.c_str(), &of_anchor); // a failure shows when the input is opened
        Located located = located_archive(anchor, of_anchor, node.log.resolved,
                                          [&](const std::string& part) { return entry(part).is_link; });
        located.path = name;
        located.companions.emplace();
        for (const std::string_view companion : companion_names) {
            if (entry(std::string(companion)).is_file) {
                located.companions->emplace_back(companion);
            }
        }
        // Only an anchor of that name can be ours.
        node.archives.push_back(
            {std::move(located), !visit.named && name == own_anchor && otf2::is_own_archive(anchor)});
    }
    if (anchors.empty() && !node.files.empty()) {
        node.is_log =
            visit.named ? sources::is_source_folder(visit.path) : content_says(sources::is_source_folder, visit.path);
    }
    if (visit.is_last || (anchors.empty() && node.has_remains) || (node.is_log && visit.named)) {
        node.folders.clear();
    } else if (!anchors.empty()) {
        std::erase(node.files, "matches.csv");
        std::erase_if(node.folders, [&](const TreeNode::Subfolder& below) {
            return below.is_link || below.name.starts_with('.') || node.archives.front().is_own ||
                   entries.contains(below.name + std::string(otf2::anchor_suffix));
        });
    }
    return node;
}

} // namespace

std::vector<TreeNode> scan_tree(parallel::World& world, const std::vector<Input>& inputs) {
    std::vector<Visit> level;
    for (std::size_t at = 0; world.is_root() && at < inputs.size(); ++at) {
        level.push_back({inputs[at].path, "", true});
    }
    std::vector<TreeNode> tree;
    // A folder that is reached again, through a link or by another name, shares the nodes beneath it.
    std::map<FileIdentity, std::size_t> searched;
    while (world.any(!level.empty())) {
        std::vector<TreeNode> nodes = look_in_shares(world, std::exchange(level, {}), look_at);
        const std::size_t next = tree.size() + nodes.size();
        for (TreeNode& node : nodes) {
            if (!node.folders.empty() && !searched.emplace(node.identity, tree.size()).second) {
                node.folders = tree[searched.at(node.identity)].folders;
            } else {
                for (TreeNode::Subfolder& below : node.folders) {
                    below.node = next + level.size();
                    level.push_back({fs::path(node.log.path) / below.name,
                                     below.is_link ? fs::path() : fs::path(node.log.resolved) / below.name, false,
                                     !node.archives.empty()});
                }
            }
            tree.push_back(std::move(node));
        }
    }
    return tree;
}

std::vector<TreeNode> recognise_logs(parallel::World& world, const std::vector<std::string>& paths) {
    return look_in_shares(world, paths, [](const std::string& path) {
        if (!content_says(sources::is_log, path) || own_file(path) != OwnFile::none) {
            return TreeNode();
        }
        TreeNode node = look_at_file(path, 0);
        node.is_log = node.type == TreeNode::Type::file;
        return node;
    });
}

} // namespace froom::pipeline
