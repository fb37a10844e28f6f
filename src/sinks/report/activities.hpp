#pragma once

#include "model/definitions.hpp"

#include <unordered_map>

namespace froom::sinks::report {

/// What a location is doing: all regions of one name, since some tracers define a region anew for each process.
using Activity = std::uint32_t;
inline constexpr Activity no_call = 0;
inline constexpr Activity undefined_region = 1;

enum class State : std::uint8_t { working, in_mpi, idle };
inline constexpr std::size_t state_count = 3;

struct Activities {
    Activities() = default;
    explicit Activities(const Definitions& definitions);

    [[nodiscard]] Activity of(Ref<Region> region) const {
        return region.id < of_region.size() ? of_region[region.id] : undefined_region;
    }

    std::vector<Activity> of_region;
    /// By activity.
    std::vector<State> states;
    std::vector<Ref<String>> names;
    FROOM_FIELDS(of_region, states, names)
};

/// The activities that the page names, numbered as they are first asked for.
class Legend {
public:
    /// `no_call` has the number 0.
    static constexpr std::uint32_t others = 1;

    std::uint32_t number(Activity activity);
    /// `others` if it has not been asked for.
    [[nodiscard]] std::uint32_t find(Activity activity) const;
    [[nodiscard]] std::size_t size() const { return listed_.size(); }
    [[nodiscard]] std::string json(const Activities& activities, const Strings& strings) const;

private:
    std::vector<Activity> listed_{no_call, no_call};
    std::unordered_map<Activity, std::uint32_t> numbers_{{no_call, 0}};
};

} // namespace froom::sinks::report
