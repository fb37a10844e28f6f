#include "pipeline/engine/locate.hpp"

#include "io/file.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/anchor_file.hpp"
#include "otf2/id_resolver.hpp"
#include "pipeline/placement/output_folder.hpp"
#include "sources/source.hpp"

#include <sys/stat.h>

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// What one folder holds, in natural order.
struct Listing {
    std::vector<fs::path> anchors;
    std::vector<fs::path> folders;
    /// Files that only an OTF2 writer leaves.
    bool has_remains = false;

    explicit Listing(const fs::path& folder) {
        std::error_code error;
        fs::directory_iterator entries(folder, error);
        if (error) {
            fail("cannot read the folder {}: {}.", folder.string(), error.message());
        }
        for (const fs::directory_entry& entry : entries) {
            const fs::path& path = entry.path();
            const std::string stem = path.stem();
            if (path.extension() == otf2::anchor_suffix && !entry.is_directory(error)) {
                anchors.push_back(path);
            } else if (entry.is_directory(error) && !path.string().ends_with(work_folder_suffix)) {
                folders.push_back(path);
            } else if (path.extension() == ".evt" || path.extension() == ".def") {
                has_remains |= stem == otf2::archive_name || stem.find_first_not_of("0123456789") == std::string::npos;
            }
        }
        for (auto* list : {&anchors, &folders}) {
            std::sort(list->begin(), list->end(),
                      [](const fs::path& a, const fs::path& b) { return natural_less(a.native(), b.native()); });
        }
        // Score-P makes its event folder at the start of a run, and fills it at the end.
        has_remains |= fs::exists(folder / "scorep.cfg", error) && fs::is_directory(folder / otf2::archive_name, error);
    }
};

std::string name_of_folder(const fs::path& folder) {
    fs::path normal = fs::absolute(folder.empty() ? "." : folder).lexically_normal();
    return (normal.has_filename() ? normal : normal.parent_path()).filename();
}

/// "trace" for trace.json.gz.
std::string name_of_file(const fs::path& file) {
    const std::string ending = file.extension();
    return (ending == ".gz" || ending == ".zst" || ending == ".zstd" || ending == ".lz4" ? file.stem() : file).stem();
}

class Locator {
public:
    Locator(const Job& job, Findings& findings) : job_(job), findings_(findings) {
        for (entry_ = 0; entry_ < job.inputs.size(); ++entry_) {
            const std::size_t first = found.size();
            locate(job.inputs[entry_].path);
            adopt_label(first);
        }
        make_labels_unique();
    }

    std::vector<Located> found;

private:
    void locate(const fs::path& path) {
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (fs::is_directory(status)) {
            locate_in_folder(path);
        } else if (fs::is_regular_file(status)) {
            add(path, path.extension() == otf2::anchor_suffix);
        } else if (fs::exists(status)) {
            fail("{} is neither a file nor a folder.", path.string());
        } else if (status.type() == fs::file_type::not_found) {
            unusable(fmt::format("{} does not exist.", path.string()));
        } else {
            fail("cannot examine {}: {}.", path.string(), error.message());
        }
    }

    void locate_in_folder(const fs::path& folder) {
        const Listing listing(folder);
        if (listing.anchors.empty() && sources::is_source_folder(folder)) {
            add(folder, false);
            return;
        }
        const std::size_t before = found.size() + unusable_;
        std::set<fs::path> visited;
        descend(folder, listing, visited);
        if (found.size() + unusable_ == before) {
            unusable(fmt::format("{} holds no OTF2 archive{}.", folder.string(),
                                 passed_own_ ? " but those that froom-mpi wrote, which count only when they are named"
                                             : ""));
        }
    }

    void descend(const fs::path& folder, const Listing& listing, std::set<fs::path>& visited) {
        const bool named = visited.empty();
        if (!visited.insert(fs::canonical(folder)).second) {
            return; // reached again, through a link
        }
        for (const fs::path& anchor : listing.anchors) {
            const bool own = !named && otf2::is_own_archive(anchor);
            passed_own_ |= own;
            if (!own) {
                add(anchor, true);
            }
        }
        if (!listing.anchors.empty() || (!named && fs::exists(folder / work_folder_suffix))) {
            return;
        }
        if (listing.has_remains) {
            unusable(fmt::format("{} holds files of an OTF2 archive, but its anchor (*.otf2) is missing; the run may "
                                 "have been killed before it wrote its definitions.",
                                 folder.string()));
            return;
        }
        for (const fs::path& below : listing.folders) {
            descend(below, Listing(below), visited);
        }
    }

    void unusable(const std::string& cause) {
        if (!job_.salvage) {
            throw Damage(cause, otf2::skip_input_remedy);
        }
        ++unusable_;
        findings_.note(Severity::loss, "", cause + " It is left out.");
    }

    void add(const fs::path& path, bool is_archive) {
        if (found.size() == max_inputs) {
            fail("there are more than {} inputs, which is the limit.", grouped(max_inputs));
        }
        struct stat status {};
        ::stat(path.c_str(), &status); // a failure shows when the input is opened
        const std::uint64_t size = is_archive ? io::file_size(fs::path(path).replace_extension(".def")).value_or(0)
                                              : static_cast<std::uint64_t>(status.st_size);
        constexpr std::uint64_t cost_of_opening = 16U << 10U;
        const std::string label = is_archive                ? name_of_folder(path.parent_path())
                                  : S_ISDIR(status.st_mode) ? name_of_folder(path)
                                                            : name_of_file(path);
        const Wide written = Wide{status.st_mtim.tv_sec} * nanoseconds_per_second + status.st_mtim.tv_nsec;
        found.push_back({path, label.empty() ? "input" : label, is_archive, entry_, size + cost_of_opening,
                         static_cast<Nanoseconds>(written)});
    }

    /// A label for a folder of archives goes in front of theirs.
    void adopt_label(std::size_t first) {
        const std::string& label = job_.inputs[entry_].label;
        if (label.empty()) {
            return;
        }
        if (found.size() == first + 1) {
            found[first].label = label;
            chosen_.insert(first);
            if (!taken_.insert(label).second) {
                fail<UsageError>("the label '{}' is given twice.", label);
            }
            return;
        }
        for (std::size_t at = first; at < found.size(); ++at) {
            found[at].label.insert(0, label + "-");
        }
    }

    void make_labels_unique() {
        std::vector<std::size_t> repeats;
        for (std::size_t at = 0; at < found.size(); ++at) {
            if (!chosen_.contains(at) && !taken_.insert(found[at].label).second) {
                repeats.push_back(at);
            }
        }
        std::map<std::string, std::size_t> last_number;
        for (const std::size_t at : repeats) {
            const std::string stem = found[at].label;
            std::size_t& number = last_number.try_emplace(stem, 1).first->second;
            do {
                found[at].label = fmt::format("{}-{}", stem, ++number);
            } while (!taken_.insert(found[at].label).second);
        }
    }

    const Job& job_;
    Findings& findings_;
    std::size_t entry_ = 0;
    std::size_t unusable_ = 0;
    bool passed_own_ = false;
    std::set<std::size_t> chosen_; // by the user
    std::set<std::string> taken_;
};

} // namespace

std::vector<Located> locate_inputs(Session& session, const Job& job) {
    return session.world.broadcast(session.world.is_root() ? Locator(job, session.findings).found
                                                           : std::vector<Located>());
}

} // namespace froom::pipeline
