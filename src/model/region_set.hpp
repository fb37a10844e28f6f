#pragma once

#include "model/definitions.hpp"

namespace froom {

class RegionSet {
public:
    void add(Ref<Region> region) {
        marks_.resize(std::max<std::size_t>(marks_.size(), std::size_t{region.id} + 2));
        marks_[region.id] = 1;
    }
    /// 0 or 1.
    [[nodiscard]] unsigned count(std::size_t id) const { return marks_[std::min(id, marks_.size() - 1)]; }
    [[nodiscard]] bool has(Ref<Region> region) const { return count(region.id) != 0; }
    [[nodiscard]] bool empty() const { return marks_.size() == 1; }

    FROOM_FIELDS(marks_)

private:
    std::vector<std::uint8_t> marks_{0}; // the last stands for all further ids
};

} // namespace froom
