#pragma once

#include "io/file.hpp"

#include <functional>

namespace froom::pipeline {

/// The descriptor of this process that a path stands for, as /dev/stdout does for 1.
std::optional<int> descriptor_named(const std::string& path);

/// Whether a path is written through, and never replaced: a descriptor, a FIFO or a character device.
bool is_stream(const std::string& path);

/// An output to such a path. It is prepared in $TMPDIR, so that any format will do and a failed job sends nothing.
class OutputStream {
public:
    /// Calls `wait` again and again until a FIFO has a reader.
    OutputStream(const std::string& target, const std::function<void()>& wait);
    OutputStream(const OutputStream&) = delete;
    OutputStream& operator=(const OutputStream&) = delete;
    ~OutputStream();

    /// Where to write. No file is there yet.
    [[nodiscard]] std::string path() const { return folder_ + "/output"; }
    void commit();

private:
    io::File target_;
    std::string folder_;
};

} // namespace froom::pipeline
