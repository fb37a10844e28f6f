#pragma once

#include "model/job_layout.hpp"

namespace froom {

/// Carries the layout across operators, which may drop or rename what it was read from.
class LayoutMemory {
public:
    LayoutMemory(const Definitions& definitions, const std::vector<std::string>& labels);
    /// Stores, for the locations that are left, whatever the definitions no longer tell.
    void restore(Definitions& definitions, const std::vector<std::string>& labels) const;

private:
    std::vector<std::pair<InputIndex, std::uint64_t>> identities_;
    JobLayout layout_;
};

} // namespace froom
