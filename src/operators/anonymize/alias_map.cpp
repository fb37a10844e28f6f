#include "operators/anonymize/alias_map.hpp"

#include "io/file.hpp"
#include "io/pending_file.hpp"
#include "model/error.hpp"
#include "model/json.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>

namespace froom::operators::anonymizing {
namespace {

constexpr std::string_view map_format = "froom-mpi aliases";
constexpr int map_version = 1;
constexpr std::uint64_t largest_map = std::uint64_t{4} << 30U;

/// A map is replaced as a whole, so the file that has been locked may no longer be the one at the path.
bool is_still_at_its_path(const io::File& file) {
    struct stat open {};
    struct stat named {};
    return ::fstat(file.descriptor(), &open) == 0 && ::stat(file.path().c_str(), &named) == 0 &&
           open.st_ino == named.st_ino;
}

io::File lock_map(Context context, const std::string& path) {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
        context.world.poll();
        // NFS locks only a file that is open for writing. A map that has all the aliases need not be writable.
        int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        if (const int refusal = errno;
            descriptor < 0 && (descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC)) < 0) {
            errno = refusal;
            io::fail_with_errno("write", path);
        }
        io::File file(descriptor, path);
        if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
            if (is_still_at_its_path(file)) {
                return file;
            }
        } else if (errno != EWOULDBLOCK && errno != EINTR) {
            context.findings.note(Severity::notice, "",
                                  path + " cannot be locked, so only one job at a time may use it");
            return file;
        }
    }
}

} // namespace

AliasMap::AliasMap(const std::string& json, const std::string& name) {
    if (json.empty()) {
        return;
    }
    // The aliases are taken as they come, since an object that keeps its order fills in quadratic time.
    bool in_aliases = false;
    bool all_text = true;
    std::string alias;
    const auto take = [&](int depth, Json::parse_event_t event, const Json& part) {
        if (depth == 1 && event == Json::parse_event_t::key) {
            in_aliases = part == "aliases";
        } else if (depth == 2 && in_aliases) {
            all_text = all_text && part.is_string();
            if (all_text && event == Json::parse_event_t::key) {
                alias = part.get<std::string>();
            } else if (all_text) {
                add(alias, part.get<std::string>());
            }
        }
        return depth < 2;
    };
    Json document = Json::parse(json, take, false);
    if (!document.is_object() || document["format"] != map_format || document["version"] != map_version ||
        !document["aliases"].is_object() || !all_text) {
        fail("{} exists, and is no map of aliases in version {}.\n  Name a new file, or the map of an earlier run.",
             name, map_version);
    }
}

const std::string* AliasMap::alias_of(const std::string& text) const {
    const auto found = first_aliases_.find(text);
    return found == first_aliases_.end() ? nullptr : &found->second;
}

bool AliasMap::admits(const std::string& alias, const std::string& text) const {
    const auto found = texts_.find(alias);
    return found == texts_.end() || found->second == text;
}

void AliasMap::add(const std::string& alias, const std::string& text) {
    if (texts_.emplace(alias, text).second) {
        aliases_.push_back(alias);
        first_aliases_.emplace(text, alias);
    }
}

std::string AliasMap::json() const {
    std::vector<std::pair<std::string, std::string>> entries;
    entries.reserve(aliases_.size());
    for (const std::string& alias : aliases_) {
        entries.emplace_back(alias, texts_.at(alias));
    }
    const Json::object_t aliases(entries.begin(), entries.end());
    return json_document({{"format", map_format}, {"version", map_version}, {"aliases", aliases}});
}

AliasMap read_alias_map(const std::string& path) {
    std::error_code absent;
    return {std::filesystem::is_regular_file(path, absent) ? io::read_file(path, largest_map) : "", path};
}

void extend_alias_map(Context context, const std::string& path, const std::function<void(AliasMap&)>& extend) {
    const io::File lock = lock_map(context, path);
    // Through the locked descriptor, since closing another one would give up the lock on NFS.
    std::string json(std::min(lock.size(), largest_map), '\0');
    json.resize(lock.read_at(0, json.data(), json.size()));
    AliasMap map(json, path);
    const std::size_t before = map.size();
    extend(map);
    if (map.size() != before || json.empty()) {
        io::PendingFile next(std::filesystem::canonical(path));
        io::write_private_file(next.path(), map.json());
        io::File::open(next.path()).sync();
        next.commit();
    }
}

} // namespace froom::operators::anonymizing
