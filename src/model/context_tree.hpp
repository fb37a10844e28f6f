#pragma once

#include "model/definitions.hpp"
#include "model/event.hpp"

namespace froom {

/// The parents and regions of the calling contexts. UNDEFINED is the root, at depth 0.
class ContextTree {
public:
    ContextTree() = default;
    explicit ContextTree(const Definitions& definitions) {
        for (const CallingContext& context : definitions.calling_contexts) {
            parents_.push_back(context.parent.id);
            regions_.push_back(context.region);
            depths_.push_back(depth(context.parent.id) + 1);
        }
    }

    [[nodiscard]] std::uint64_t parent(std::uint64_t id) const {
        return id < parents_.size() ? parents_[id] : undefined32;
    }

    [[nodiscard]] Ref<Region> region(std::uint64_t id) const {
        return id < regions_.size() ? regions_[id] : Ref<Region>();
    }
    /// Of an Enter, a Leave or a sample.
    [[nodiscard]] Ref<Region> region_of(const Event& event) const {
        return is_on_region(event.type) ? Ref<Region>(event.fields[0]) : region(event.fields[0]);
    }

    /// How many frames of `context` are not frames of `previous` too.
    [[nodiscard]] std::uint64_t new_frames(std::uint64_t previous, std::uint64_t context) const {
        std::uint64_t count = 0;
        while (context != previous && depth(context) != 0) {
            if (depth(previous) > depth(context)) {
                previous = parent(previous);
            } else {
                context = parent(context);
                ++count;
            }
        }
        return count;
    }

    FROOM_FIELDS(parents_, regions_, depths_)

private:
    [[nodiscard]] std::uint32_t depth(std::uint64_t id) const { return id < depths_.size() ? depths_[id] : 0; }

    std::vector<std::uint32_t> parents_;
    std::vector<Ref<Region>> regions_;
    std::vector<std::uint32_t> depths_;
};

} // namespace froom
