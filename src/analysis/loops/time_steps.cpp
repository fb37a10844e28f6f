#include "analysis/loops/time_steps.hpp"

#include <deque>

namespace froom::analysis::loops {
namespace stepping {
namespace {

constexpr std::size_t most_candidates = 4;
constexpr std::size_t most_kinds = 32;
constexpr std::uint64_t longest_extra = 1U << 16U;
/// An extra that has come so often may also come at any distance.
constexpr std::uint64_t often = 8;

std::uint64_t scrambled(std::uint64_t value) {
    value = (value + 1) * 0x9E3779B97F4A7C15;
    return value ^ value >> 29U;
}

struct Candidate {
    const Repeat* first = nullptr;
    std::uint64_t covered = 0;
};

/// Bodies that are rotations of each other are one candidate.
void list_bodies(const Sequence& sequence, const std::vector<Repeat>& loops, std::uint64_t visits,
                 std::map<std::uint64_t, Candidate>& bodies) {
    for (const Repeat& loop : loops) {
        if (loop.count + 2 >= fewest_steps_between_extras) {
            std::uint64_t content = 0;
            for (std::uint64_t at = loop.begin; at < loop.begin + loop.period; ++at) {
                content += scrambled(sequence.symbol(at));
            }
            Candidate& body = bodies[content];
            body = {body.first != nullptr ? body.first : &loop, body.covered + visits * loop.length()};
        }
        list_bodies(sequence, loop.inner, visits * loop.count, bodies);
    }
}

/// Follows one body through the sequence. A symbol that is not the next of the body belongs to an extra.
class Follower {
public:
    Follower(const Sequence& sequence, std::uint64_t size, const Repeat& body)
        : sequence_(sequence), size_(size), origin_(body.begin), period_(body.period) {
        for (std::uint64_t at = 0; at < period_; ++at) {
            body_.push_back(sequence.symbol(origin_ + at));
        }
    }

    std::optional<TimeSteps> follow() {
        scan();
        const auto recurs = [&](const Insertion& one) { return kinds_[one.kind].recurs(period_); };
        insertions_.erase(std::find_if(insertions_.rbegin(), insertions_.rend(), recurs).base(), insertions_.end());
        insertions_.erase(insertions_.begin(), std::find_if(insertions_.begin(), insertions_.end(), recurs));
        if (insertions_.empty()) {
            return std::nullopt;
        }
        const Place first = reach_back();
        return settle(first, reach_on());
    }

private:
    /// A position, and how many of the body's symbols lie before it. That counts from a multiple of the period that is
    /// great enough to go back from.
    struct Place {
        std::uint64_t at = 0;
        std::uint64_t matched = 0;
    };
    struct Kind {
        Place first;
        std::uint64_t length = 0;
        std::uint64_t count = 0;
        std::uint64_t latest = 0;
        std::uint64_t nearest = ~std::uint64_t{0};

        [[nodiscard]] bool recurs(std::uint64_t period) const {
            const std::uint64_t far = fewest_steps_between_extras * period;
            return count >= 2 && (nearest >= far || (count >= often && latest - first.matched >= far * (count - 1)));
        }
    };
    struct Insertion {
        Place place;
        std::size_t kind = 0;
    };

    [[nodiscard]] bool fits(std::uint64_t at, std::uint64_t matched) const {
        return sequence_.symbol(at) == body_[matched % period_];
    }
    [[nodiscard]] bool holds(const Kind& kind, std::uint64_t at, std::uint64_t matched) const {
        bool same = kind.first.matched % period_ == matched % period_ && at <= size_ && kind.length <= size_ - at;
        for (std::uint64_t offset = 0; same && offset < kind.length; ++offset) {
            same = sequence_.symbol(at + offset) == sequence_.symbol(kind.first.at + offset);
        }
        return same;
    }

    void scan() {
        const std::uint64_t base = origin_ * period_;
        for (Place place{origin_, base}; place.at < size_; ++place.at, ++place.matched) {
            const Place start = place;
            while (place.at < size_ && place.at - start.at < longest_extra && !fits(place.at, place.matched)) {
                ++place.at;
            }
            const std::uint64_t length = place.at - start.at;
            if (length == 0) {
                continue;
            }
            const bool is_crowded = insertions_.size() > most_kinds + (place.matched - base) / period_ / 2;
            if (place.at == size_ || length == longest_extra || kinds_.size() == most_kinds || is_crowded) {
                return;
            }
            auto kind = std::find_if(kinds_.begin(), kinds_.end(), [&](const Kind& known) {
                return known.length == length && holds(known, start.at, start.matched);
            });
            if (kind == kinds_.end()) {
                kind = kinds_.insert(kind, {start, length});
            } else {
                kind->nearest = std::min(kind->nearest, start.matched - kind->latest);
            }
            kind->latest = start.matched;
            ++kind->count;
            insertions_.push_back({start, static_cast<std::size_t>(kind - kinds_.begin())});
        }
    }

    /// The longest recurring extra that begins, or else ends, at a place.
    [[nodiscard]] std::optional<std::size_t> extra_at(Place place, bool ends) const {
        std::optional<std::size_t> best;
        for (std::size_t id = 0; id < kinds_.size(); ++id) {
            const Kind& kind = kinds_[id];
            if (kind.recurs(period_) && (!best || kind.length > kinds_[*best].length) &&
                holds(kind, place.at - (ends ? kind.length : 0), place.matched)) {
                best = id;
            }
        }
        return best;
    }

    Place reach_back() {
        Place place = insertions_.front().place;
        while (place.at > 0) {
            const bool is_free = place.matched != insertions_.front().place.matched;
            if (fits(place.at - 1, place.matched - 1)) {
                place = {place.at - 1, place.matched - 1};
            } else if (const auto kind = is_free ? extra_at(place, true) : std::nullopt) {
                place.at -= kinds_[*kind].length;
                insertions_.push_front({place, *kind});
            } else {
                break;
            }
        }
        return place;
    }

    Place reach_on() {
        Place place = insertions_.back().place;
        place.at += kinds_[insertions_.back().kind].length;
        while (place.at < size_) {
            const bool is_free = place.matched != insertions_.back().place.matched;
            if (fits(place.at, place.matched)) {
                place = {place.at + 1, place.matched + 1};
            } else if (const auto kind = is_free ? extra_at(place, false) : std::nullopt) {
                insertions_.push_back({place, *kind});
                place.at += kinds_[*kind].length;
            } else {
                break;
            }
        }
        return place;
    }

    /// Chooses where whole steps begin between two places, and gives each its extras.
    [[nodiscard]] TimeSteps settle(Place first, Place last) const {
        TimeSteps steps{.count = (last.matched - first.matched) / period_};
        const std::uint64_t length = steps.count * period_;
        const auto seam = [&](std::uint64_t matched) { return sequence_.seam(origin_ + period_ + matched % period_); };
        std::uint64_t start = first.matched;
        for (std::uint64_t other = start + 1; other + length <= last.matched; ++other) {
            start = seam(other) <= seam(start) ? other : start;
        }
        for (std::uint64_t offset = 0; offset < period_; ++offset) {
            steps.step.push_back(origin_ + (start + offset) % period_);
        }
        // An extra between two steps ends the earlier one, unless only the other reading takes in all of them.
        const bool leads =
            insertions_.front().place.matched == start && insertions_.back().place.matched != start + length;
        steps.begin = first.at + (start - first.matched);
        std::uint64_t inserted = 0;
        std::map<std::pair<std::uint64_t, std::size_t>, Extra> extras;
        for (const auto& [place, kind] : insertions_) {
            if (place.matched < start + (leads ? 0 : 1)) {
                steps.begin += kinds_[kind].length;
            } else if (const std::uint64_t step = (place.matched - start - (leads ? 0 : 1)) / period_;
                       step < steps.count) {
                const std::uint64_t offset = place.matched - start - step * period_;
                extras.try_emplace({offset, kind}, Extra{offset, place.at, kinds_[kind].length})
                    .first->second.steps.add(step);
                inserted += kinds_[kind].length;
            }
        }
        steps.end = steps.begin + length + inserted;
        for (auto& [key, extra] : extras) {
            steps.extras.push_back(std::move(extra));
        }
        return steps;
    }

    const Sequence& sequence_;
    std::uint64_t size_;
    std::uint64_t origin_;
    std::uint64_t period_;
    std::vector<std::uint32_t> body_;
    std::vector<Kind> kinds_;
    std::deque<Insertion> insertions_;
};

} // namespace
} // namespace stepping

std::vector<TimeSteps> find_time_steps(const Sequence& sequence, std::uint64_t size, const std::vector<Repeat>& loops) {
    using namespace stepping;
    std::map<std::uint64_t, Candidate> bodies;
    list_bodies(sequence, loops, 1, bodies);
    std::vector<Candidate> candidates;
    for (const auto& [content, body] : bodies) {
        if (body.covered >= size / 10) {
            candidates.push_back(body);
        }
    }
    std::sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
        return std::tie(b.covered, a.first->begin, a.first->period) <
               std::tie(a.covered, b.first->begin, b.first->period);
    });
    candidates.resize(std::min(candidates.size(), most_candidates));

    std::uint64_t longest = 0;
    for (const Repeat& loop : loops) {
        longest = std::max(longest, loop.length());
    }
    std::vector<TimeSteps> found;
    for (const Candidate& candidate : candidates) {
        auto steps = Follower(sequence, size, *candidate.first).follow();
        // Steps that lie within one iteration of an outer loop would break that up.
        if (steps && !steps->extras.empty() && steps->end - steps->begin > longest - longest / 4) {
            found.push_back(std::move(*steps));
        }
    }
    std::stable_sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.count > b.count; });
    return found;
}

} // namespace froom::analysis::loops
