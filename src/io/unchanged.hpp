#pragma once

// An input is read in many steps. If another took its place between them, the result would be a mixture of both.

#include "io/file.hpp"

#include <functional>

namespace froom::io {

/// Opens a file that had this stamp, and throws an Error if it has no longer.
File open_unchanged(const std::string& path, const Stamp& stamp, Folder* via = nullptr);
void expect_unchanged(const std::string& path, const Stamp& stamp);

/// Calls `read` for a log or a folder of logs, which may grow meanwhile, as that of a running job does. If it has
/// changed in another way, that is the error, whatever `read` has made of it.
void read_unchanged(const std::string& path, const std::function<void()>& read);

} // namespace froom::io
