#pragma once

#include "io/file.hpp"

#include <string>

namespace froom::io {

/// Lets a file appear whole or not at all. It is written under a hidden name beside its target, and removed again
/// unless it is committed. What a killed process has left is removed by the next one to write that target.
class PendingFile {
public:
    /// Fails at once if nothing can be created there.
    explicit PendingFile(std::string target);
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;
    ~PendingFile();

    /// Where to write. No file is there yet.
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] const std::string& target() const { return target_; }

    /// Replaces the target.
    void commit();

private:
    std::string target_;
    std::string path_;
    File lock_;
};

/// Gives `fresh` the group and the permissions of the file that it is to replace, if there is one, as far as the
/// system allows. A file that only its owner may read stays so.
void keep_permissions(const std::string& replaced, const std::string& fresh);

/// How the hidden name begins under which `name` is prepared. It leaves room for an ending, however long `name` is.
std::string hidden_name(const std::string& name);

/// Letters and digits that no other process picks.
std::string unique_name();

} // namespace froom::io
