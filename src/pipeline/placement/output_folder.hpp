#pragma once

#include "io/file.hpp"

#include <filesystem>
#include <memory>
#include <set>
#include <string>

namespace froom::pipeline {

/// Lets an archive appear whole or not at all. Only the root has one.
///
/// The archive is built in a locked folder beside the target, and renamed into place. A target that exists stays the
/// folder that it is, with its permissions, its striping and the user's files: the archive is built inside, the old
/// anchor leaves first and the new one comes last. The lock dies with its process, which tells the leftovers of a
/// killed merge from one that still runs.
class OutputFolder {
public:
    /// Throws if the target is taken, or another merge is writing it.
    OutputFolder(const std::string& target, bool force);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    /// Removes all that is not committed.
    ~OutputFolder();

    /// Throws as the constructor would for a target that is taken, but writes nothing.
    static void check(const std::string& target, bool force);

    /// Where the archive is built.
    [[nodiscard]] const std::string& work() const;
    /// Throws if something has appeared at the target that `commit` would destroy.
    void check_unchanged() const;
    /// Those of the `superseded` files that lie in the target go with the old archive. With `sync`, the move is on
    /// stable storage when this returns. The content must be there already.
    void commit(const std::set<std::filesystem::path>& superseded, bool sync);

private:
    enum class Way : std::uint8_t { create, fill, replace };
    class Workplace;

    static Way way_to(const std::string& shown, const std::string& target, bool force);
    void exchange_entries(const std::set<std::filesystem::path>& superseded);

    std::string shown_;
    std::string target_;
    Way way_;
    std::unique_ptr<Workplace> workplace_;
};

/// An absolute path without links, "." or "..", and with no slash at its end. The path need not exist.
std::string resolved(const std::string& path);

} // namespace froom::pipeline
