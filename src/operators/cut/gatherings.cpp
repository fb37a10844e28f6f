#include "operators/cut/gatherings.hpp"

namespace froom::operators::cutting {
namespace {

/// Sorted stretches [first, end) of the numbers of gatherings, with gaps between them.
using Stretches = std::vector<std::pair<std::uint64_t, std::uint64_t>>;
using BrokenByOwner = std::map<std::pair<Bond, std::uint32_t>, Stretches>;

void extend(Stretches& stretches, std::uint64_t first, std::uint64_t end) {
    if (!stretches.empty() && first <= stretches.back().second) {
        stretches.back().second = std::max(stretches.back().second, end);
    } else {
        stretches.emplace_back(first, end);
    }
}

void include(Stretches& into, const Stretches& more) {
    Stretches all;
    std::merge(into.begin(), into.end(), more.begin(), more.end(), std::back_inserter(all));
    into.clear();
    for (const auto& [first, end] : all) {
        extend(into, first, end);
    }
}

bool covers(const Stretches& stretches, std::uint64_t number) {
    const auto found = std::partition_point(stretches.begin(), stretches.end(),
                                            [&](const auto& stretch) { return stretch.second <= number; });
    return found != stretches.end() && found->first <= number;
}

} // namespace

void Gatherings::find_broken(const std::function<void(const Attendance&)>& condemn) {
    struct Numbered {
        Attendance part;
        std::uint64_t number = 0;
    };
    io::ScratchArray<Numbered> kept;
    std::uint64_t kept_count = 0;
    BrokenByOwner broken;
    parts_.deliver();
    for (auto part = parts_.next(); part; world_.poll()) {
        const Attendance first = *part;
        Stretches lost;
        for (std::uint64_t number = 0; part && part->series() == first.series(); ++number, part = parts_.next()) {
            if (part->kept) {
                kept.set(kept_count++, {*part, number});
            } else {
                extend(lost, number, number + 1);
            }
        }
        include(broken[{first.bond, first.owner}], lost);
    }
    broken = world_.all_reduce(std::move(broken), [](BrokenByOwner& into, const BrokenByOwner& next) {
        for (const auto& [owner, stretches] : next) {
            include(into[owner], stretches);
        }
    });
    for (std::uint64_t at = 0; at < kept_count; ++at) {
        if (const auto [part, number] = kept.get(at); covers(broken.at({part.bond, part.owner}), number)) {
            condemn(part);
        }
    }
}

} // namespace froom::operators::cutting
