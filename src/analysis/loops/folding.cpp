#include "analysis/loops/folding.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace froom::analysis::loops {
namespace folding {
namespace {

constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
/// As many as `Links::context` holds. Shorter periods are all tried.
constexpr std::size_t context_items = 8;
constexpr int most_candidates = 16;

std::vector<Repeat> folded(const Sequence& sequence, std::uint64_t begin, std::uint64_t end) {
    Folder folder;
    for (std::uint64_t at = begin; at < end; ++at) {
        folder.add(sequence.symbol(at));
    }
    std::vector<Repeat> found;
    for (const Folder::Item& item : folder.items()) {
        if (item.repeat != 0) {
            found.push_back({begin, folder.body(item).length, item.repeat});
        }
        begin += folder.length(item);
    }
    return found;
}

/// The loop with all that continues it between `lowest` and `highest`, which may also cut it short.
std::optional<Repeat> stretched(const Sequence& sequence, const Repeat& loop, std::uint64_t lowest,
                                std::uint64_t highest) {
    const std::uint64_t period = loop.period;
    std::uint64_t first = std::max(loop.begin, lowest);
    std::uint64_t last = std::min(loop.end(), highest);
    if (last < first + period) {
        return std::nullopt;
    }
    while (first > lowest && sequence.symbol(first - 1) == sequence.symbol(first - 1 + period)) {
        --first;
    }
    while (last < highest && sequence.symbol(last) == sequence.symbol(last - period)) {
        ++last;
    }
    Repeat best{first, period, (last - first) / period};
    if (best.count < 2) {
        return std::nullopt;
    }
    std::uint64_t least = ~std::uint64_t{0};
    for (std::uint64_t start = first; start + best.length() <= last; ++start) {
        if (const std::uint64_t cost = sequence.seam(start + period); cost <= least) {
            least = cost;
            best.begin = start;
        }
    }
    return best;
}

} // namespace
} // namespace folding

void Folder::add(std::uint64_t symbol) {
    push({symbol, 0});
    while (continue_loop() || start_loop()) {
    }
}

std::size_t& Folder::bucket(std::uint64_t context) {
    return by_context_[(context * folding::golden >> 32U) & (by_context_.size() - 1)];
}

void Folder::push(Item item) {
    if (items_.size() == by_context_.size()) {
        by_context_.assign(std::max<std::size_t>(16, 2 * by_context_.size()), 0);
        for (std::size_t at = 0; at < links_.size(); ++at) {
            links_[at].same_context = std::exchange(bucket(links_[at].context), at + 1);
        }
    }
    const std::uint64_t mixed = ((item.id + 1) * folding::golden + item.repeat) * folding::golden;
    Links links{(links_.empty() ? 0 : links_.back().context << 8U) | mixed >> 56U};
    items_.push_back(item);
    links.same_context = std::exchange(bucket(links.context), items_.size());
    if (item.repeat != 0) {
        const std::size_t due = items_.size() + body(item).items.size();
        due_.resize(std::max(due_.size(), due + 1));
        links.same_due = std::exchange(due_[due], items_.size());
    }
    links_.push_back(links);
}

void Folder::pop(std::size_t count) {
    for (; count != 0; --count) {
        bucket(links_.back().context) = links_.back().same_context;
        if (items_.back().repeat != 0) {
            due_[items_.size() + body(items_.back()).items.size()] = links_.back().same_due;
        }
        items_.pop_back();
        links_.pop_back();
    }
}

bool Folder::continue_loop() {
    const std::size_t size = items_.size();
    for (std::size_t at = size < due_.size() ? due_[size] : 0; at != 0; at = links_[at - 1].same_due) {
        const Item loop = items_[at - 1];
        if (std::equal(body(loop).items.begin(), body(loop).items.end(), &items_[at])) {
            pop(size - at + 1);
            push({loop.id, loop.repeat + 1});
            return true;
        }
    }
    return false;
}

bool Folder::start_loop() {
    const std::size_t size = items_.size();
    for (std::size_t period = 1; period < folding::context_items && 2 * period <= size; ++period) {
        if (items_[size - 1 - period] == items_.back() && fold_if_twice(period)) {
            return true;
        }
    }
    std::size_t at = links_.back().same_context;
    for (int tried = 0; tried < folding::most_candidates && 2 * (size - at) <= size; ++tried) {
        if (links_[at - 1].context == links_.back().context && fold_if_twice(size - at)) {
            return true;
        }
        at = links_[at - 1].same_context;
    }
    return false;
}

bool Folder::fold_if_twice(std::size_t period) {
    const auto second = items_.end() - static_cast<std::ptrdiff_t>(period);
    if (!std::equal(second, items_.end(), second - static_cast<std::ptrdiff_t>(period))) {
        return false;
    }
    const auto [known, is_new] = body_ids_.try_emplace({second, items_.end()}, bodies_.size());
    if (is_new) {
        Body added{known->first};
        for (const Item& item : added.items) {
            added.length += length(item);
        }
        bodies_.push_back(std::move(added));
    }
    pop(2 * period);
    push({known->second, 2});
    return true;
}

std::vector<Repeat> find_repeats(const Sequence& sequence, std::uint64_t begin, std::uint64_t end) {
    std::vector<Repeat> candidates = end - begin < 2 ? std::vector<Repeat>() : folding::folded(sequence, begin, end);
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Repeat& a, const Repeat& b) { return a.length() > b.length(); });
    std::map<std::uint64_t, Repeat> taken;
    for (const Repeat& candidate : candidates) {
        const auto next = taken.upper_bound(candidate.begin + candidate.length() / 2);
        if (auto loop =
                folding::stretched(sequence, candidate, next == taken.begin() ? begin : std::prev(next)->second.end(),
                                   next == taken.end() ? end : next->first)) {
            taken.emplace(loop->begin, std::move(*loop));
        }
    }

    std::vector<Repeat> loops;
    // What a loop has left of its neighbours may hold loops again.
    const auto add_those_up_to = [&](std::uint64_t limit) {
        std::vector<Repeat> between = find_repeats(sequence, loops.empty() ? begin : loops.back().end(), limit);
        std::move(between.begin(), between.end(), std::back_inserter(loops));
    };
    for (auto& [start, loop] : taken) {
        add_those_up_to(start);
        loop.inner = find_repeats(sequence, start, start + loop.period);
        if (loop.inner.size() == 1 && loop.inner[0].length() == loop.period) {
            Repeat whole = std::move(loop.inner[0]);
            whole.count *= loop.count;
            loop = std::move(whole);
        }
        loops.push_back(std::move(loop));
    }
    if (!loops.empty()) {
        add_those_up_to(end);
    }
    return loops;
}

} // namespace froom::analysis::loops
