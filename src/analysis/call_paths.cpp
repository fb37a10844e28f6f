#include "analysis/call_paths.hpp"

#include <numeric>

namespace froom::analysis {
namespace {

/// The number of each node in a walk that goes depth first.
std::vector<std::uint32_t> depth_first_numbers(const std::vector<CallPaths::Node>& nodes) {
    std::vector<std::uint32_t> sizes(nodes.size(), 1);
    for (std::size_t path = nodes.size(); --path != 0;) {
        sizes[nodes[path].parent] += sizes[path];
    }
    std::vector<std::uint32_t> order(nodes.size() - 1);
    std::iota(order.begin(), order.end(), 1);
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return std::tie(nodes[a].parent, nodes[a].region) < std::tie(nodes[b].parent, nodes[b].region);
    });
    std::vector<std::uint32_t> numbers(nodes.size());
    std::vector<std::uint32_t> taken(nodes.size(), 1);
    for (const std::uint32_t path : order) {
        const std::uint32_t parent = nodes[path].parent;
        numbers[path] = numbers[parent] + std::exchange(taken[parent], taken[parent] + sizes[path]);
    }
    return numbers;
}

} // namespace

std::uint32_t CallPaths::add(std::size_t slot, std::uint64_t key) {
    const auto path = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back({static_cast<std::uint32_t>(key >> 32U), Ref<Region>(key)});
    slots_[slot] = {key, path};
    if (nodes_.size() * 2 > slots_.size()) {
        for (const Slot& old : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
            std::size_t at = slot_for(old.key);
            while (slots_[at].path != 0) {
                at = (at + 1) & (slots_.size() - 1);
            }
            slots_[at] = old;
        }
    }
    return path;
}

std::vector<std::uint32_t> CallPaths::unite(parallel::World& world, std::vector<Node>& all) const {
    CallPaths whole;
    std::vector<std::vector<std::uint32_t>> answers;
    for (const std::vector<Node>& part : world.gather(nodes_)) {
        std::vector<std::uint32_t>& paths = answers.emplace_back(1, 0);
        for (std::size_t path = 1; path < part.size(); ++path) {
            paths.push_back(whole.child(paths[part[path].parent], part[path].region));
        }
    }
    const std::vector<std::uint32_t> numbers = depth_first_numbers(whole.nodes_);
    all.assign(numbers.size(), {});
    for (std::size_t path = 1; path < numbers.size(); ++path) {
        all[numbers[path]] = {numbers[whole[path].parent], whole[path].region};
    }
    for (std::vector<std::uint32_t>& paths : answers) {
        std::transform(paths.begin(), paths.end(), paths.begin(), [&](std::uint32_t path) { return numbers[path]; });
    }
    return world.scatter(std::move(answers));
}

} // namespace froom::analysis
