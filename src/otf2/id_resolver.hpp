#pragma once

#include "model/definitions.hpp"
#include "model/findings.hpp"

#include <unordered_map>

namespace froom::otf2 {

/// Turns the ids in an archive's definitions, which may be sparse, repeated, late or missing, into positions.
class IdResolver {
public:
    /// Notes that the next position of a kind has this id.
    void define(Kind kind, std::uint64_t id) {
        Space& space = spaces_[index_of(kind)];
        if (id != space.count || !space.positions.empty()) [[unlikely]] {
            define_irregular(kind, id);
        }
        ++space.count;
    }

    /// The position of the latest definition with this id, or else a placeholder for `finish`.
    std::uint64_t operator()(Kind kind, std::uint64_t id) {
        const std::uint64_t position = find(kind, id);
        return position != undefined64 ? position : postpone(id);
    }

    /// Settles the placeholders, and puts parents before their children. Throws Damage on a cycle, naming `path`.
    FileIds finish(Definitions& definitions, const std::string& path, const std::string& label, Findings& findings);

private:
    struct Space {
        std::uint32_t count = 0;
        /// Empty for as long as every id is its position.
        std::unordered_map<std::uint64_t, std::uint32_t> positions;
    };

    [[nodiscard]] std::uint64_t find(Kind kind, std::uint64_t id) const {
        const Space& space = spaces_[index_of(kind)];
        if (space.positions.empty()) [[likely]] {
            return id < space.count ? id : undefined64;
        }
        const auto found = space.positions.find(id);
        return found == space.positions.end() ? undefined64 : found->second;
    }

    void define_irregular(Kind kind, std::uint64_t id);
    std::uint64_t postpone(std::uint64_t id);
    void put_parents_first(Definitions& definitions, const std::string& path);

    std::array<Space, all_kinds> spaces_;
    FileIds ids_;
    std::vector<std::uint64_t> postponed_;
    std::uint64_t repeated_ = 0;
};

/// The most definitions in one archive. Placeholders use the positions above.
inline constexpr std::uint64_t max_definitions = std::uint64_t{1} << 30U;

inline constexpr const char* skip_input_remedy = "--salvage leaves this input out.";

} // namespace froom::otf2
