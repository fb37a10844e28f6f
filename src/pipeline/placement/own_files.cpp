#include "pipeline/placement/own_files.hpp"

#include "io/file.hpp"
#include "sources/text_input.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace froom::pipeline {
namespace {

namespace fs = std::filesystem;

/// Regular expressions for a file's first 64 KiB and, if needed, its last bytes, both uncompressed.
struct Signature {
    OwnFile kind;
    LazyRE2 head;
    LazyRE2 tail{"", RE2::Latin1};
};

/// One row for each format of file that we write.
const auto& own_signatures() {
    constexpr auto bytes = RE2::Latin1;
    static const std::array signatures{
        Signature{OwnFile::result, {R"((?s)^<!DOCTYPE html>.*<title>froom-mpi )", bytes}},
        Signature{OwnFile::result, {R"(^<svg [^>]*>\n<desc>froom-mpi )", bytes}},
        Signature{OwnFile::result, {R"((?s)^\x89HDF.*froom-mpi )", bytes}},
        Signature{OwnFile::result, {R"(^[a-z0-9_,]+,schema_version\n)", bytes}},
        Signature{OwnFile::result, {R"(^\{"traceEvents":\[)", bytes}, {R"("format":"froom-mpi export")", bytes}},
        Signature{OwnFile::result, {R"((?s)^\n.{1,12}froom-mpi export)", bytes}}, // Perfetto's protobuf
        Signature{OwnFile::result, {R"(^/\* froom-mpi skeleton, )", bytes}},
        Signature{OwnFile::aliases, {R"(^\{\s*"format":\s*"froom-mpi aliases")", bytes}},
        Signature{OwnFile::result, {R"(^\{\s*"format":\s*"froom-mpi )", bytes}},
    };
    return signatures;
}

std::string last_bytes_of(const std::string& path) {
    constexpr std::size_t size = 1024;
    const io::File file = io::File::open(path);
    std::string tail(size, '\0');
    if (file.read_at(0, tail.data(), 1) == 0 || tail[0] != '\x1f') {
        tail.resize(file.read_at(file.size() - std::min<std::uint64_t>(size, file.size()), tail.data(), size));
        return tail;
    }
    sources::TextInput gzip(path);
    for (std::string_view block; !(block = gzip.next_block()).empty(); tail.erase(0, tail.size() - size)) {
        tail += block.substr(block.size() - std::min(size, block.size()));
    }
    return tail;
}

/// Sorts what lies beneath `folder` by its path from `top`.
void sort_entries(const fs::path& top, const fs::path& folder, FolderContents& contents) {
    // Files that libotf2 adds to an archive, such as snapshots, are void without it.
    static const RE2 merged(fmt::format(R"(traces(\.(otf2|def|marker|\d+\.thumb)|/\d+\.(evt|def|snap))?|matches\.csv|)"
                                        R"(inputs/[^/]+/({}|matches\.csv|inputs/.+))",
                                        fmt::join(companion_names, "|")),
                            RE2::Latin1);
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().native().substr(top.native().size() + 1);
        const bool is_ours = RE2::FullMatch(name, merged);
        const bool may_hold_ours = name == "traces" || name == "inputs" || name.starts_with("inputs/");
        if (!may_hold_ours || entry.is_symlink() || !entry.is_directory()) {
            if (name != work_folder_suffix) {
                (is_ours ? contents.merged : contents.others).push_back(entry.path());
            }
            continue;
        }
        const std::size_t merged_before = contents.merged.size();
        const std::size_t others_before = contents.others.size();
        sort_entries(top, entry.path(), contents);
        if (contents.others.size() == others_before) {
            const bool only_ours = is_ours || contents.merged.size() > merged_before;
            contents.merged.resize(merged_before);
            (only_ours ? contents.merged : contents.others).push_back(entry.path());
        }
    }
}

} // namespace

OwnFile own_file(const std::string& path) {
    try {
        const std::string head = sources::read_head(path);
        for (const Signature& signature : own_signatures()) {
            if (RE2::PartialMatch(head, *signature.head) &&
                (signature.tail->pattern().empty() || RE2::PartialMatch(last_bytes_of(path), *signature.tail))) {
                return signature.kind;
            }
        }
        return OwnFile::none;
    } catch (const Error&) {
        return OwnFile::none;
    }
}

FolderContents::FolderContents(const fs::path& folder) {
    sort_entries(folder, folder, *this);
    std::sort(merged.begin(), merged.end());
    std::sort(others.begin(), others.end());
}

} // namespace froom::pipeline
