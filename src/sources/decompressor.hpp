#pragma once

#include "model/stream.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace froom::sources {

/// Decodes a compressed file piece by piece. The codecs are called directly: Boost's filters take a zstd file that is
/// cut short for a whole one, and libarchive 3.6 checks no gzip checksum and drops the last block before a cut.
class Decompressor : public Interface {
public:
    /// Takes bytes off `input` and gives what they decode to, which lives until the next call. Nothing comes only if
    /// all input is used up, or after a fault.
    virtual std::string_view decode(std::string_view& input) = 0;

    /// Whether the data may end here.
    [[nodiscard]] bool complete() const { return complete_; }
    /// Why the data is corrupt; empty while it is not.
    [[nodiscard]] const std::string& fault() const { return fault_; }

protected:
    bool complete_ = false;
    std::string fault_;
};

/// The decoder for a file that begins with `head`; null if it is not compressed. Throws for a compression that we
/// know and do not read.
std::unique_ptr<Decompressor> decompressor_for(std::string_view head, const std::string& path);

} // namespace froom::sources
