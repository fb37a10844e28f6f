#include "analysis/diagnosis/profile_log.hpp"

#include <bit>

namespace froom::analysis::diagnosing {

void ProfileLog::begin(Ref<Location> location) {
    open_ = &extents_[location];
    *open_ = {cuts_.size(), 1};
    for (std::size_t level = 0; level < level_count; ++level) {
        levels_[level].open.clear(); // what is left belongs to no whole block
        open_->first_block[level] = levels_[level].starts.size();
        levels_[level].starts.push_back(levels_[level].entries.end());
    }
    latest_ = {};
    cuts_.push_back(latest_);
}

void ProfileLog::reserve(std::size_t slots) {
    for (Level& level : levels_) {
        level.open.reserve(slots);
    }
}

void ProfileLog::cut(Ticks time) {
    if (time <= latest_.time) {
        return;
    }
    latest_.time = time;
    cuts_.push_back(latest_);
    const std::size_t ending = static_cast<unsigned>(std::countr_zero(open_->cuts++)) / level_bits;
    for (std::size_t at = 0; at <= std::min(ending, level_count - 1); ++at) {
        Level& level = levels_[at];
        level.entries.append(level.open.size(), [&](auto store) {
            level.open.drain([&](Tally::Entry entry) {
                store(entry);
                if (at + 1 < level_count) {
                    levels_[at + 1].open.add(entry.slot, entry.time);
                }
            });
        });
        level.starts.push_back(level.entries.end());
    }
}

std::uint64_t ProfileLog::find(const Extent& extent, std::uint64_t near, Ticks time) const {
    const auto is_after = [&](std::uint64_t cut) { return cuts_.get(extent.first_cut + cut).time > time; };
    std::uint64_t low = near;
    std::uint64_t high = near + 1;
    for (std::uint64_t step = 1; is_after(low); step *= 2) {
        high = low;
        low -= std::min(low, step);
    }
    for (std::uint64_t step = 1; high < extent.cuts && !is_after(high); step *= 2) {
        low = high;
        high = std::min(extent.cuts, high + step);
    }
    while (high - low > 1) {
        const std::uint64_t middle = low + (high - low) / 2;
        (is_after(middle) ? high : low) = middle;
    }
    return low;
}

ProfileLog::Interval ProfileLog::sum(Ref<Location> location, Span between, Tally& into) {
    Extent& extent = extents_.at(location);
    const std::uint64_t last = extent.hint = find(extent, extent.hint, between.last);
    const std::uint64_t first = find(extent, last, std::min(between.first, between.last));
    for (std::uint64_t at = first; at < last;) {
        const auto fits = static_cast<unsigned>(std::min(std::countr_zero(at), 63 - std::countl_zero(last - at)));
        const std::size_t height = std::min<std::size_t>(fits / level_bits, level_count - 1);
        const std::size_t shift = height * level_bits;
        // The blocks of this height lie in a row, up to where a higher one may begin.
        const std::uint64_t blocks = std::min((last - at) >> shift, fan_out - (at >> shift) % fan_out);
        Level& level = levels_[height];
        const std::uint64_t block = extent.first_block[height] + (at >> shift);
        level.entries.read(level.starts.get(block), level.starts.get(block + blocks),
                           [&](Tally::Entry entry) { into.add(entry.slot, entry.time); });
        at += blocks << shift;
    }
    const auto waited_before = [&](std::uint64_t cut) { return cuts_.get(extent.first_cut + cut).waited_before; };
    return {cuts_.get(extent.first_cut + first).time,
            first == last ? 0 : waited_before(last) - waited_before(first + 1),
            Span{between.first, std::min(between.last, extent.first_event)}.length()};
}

} // namespace froom::analysis::diagnosing
