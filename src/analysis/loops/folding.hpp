#pragma once

// Finds the loops in a sequence of symbols.

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

namespace froom::analysis::loops {

/// Folds symbols as they come: whenever the latest items repeat those before them, they become a loop. So its memory
/// follows the folded form, and its time the number of symbols.
class Folder {
public:
    struct Item {
        /// A symbol if `repeat` is 0, and else a body.
        std::uint64_t id = 0;
        std::uint64_t repeat = 0;
        friend auto operator<=>(const Item&, const Item&) = default;
    };
    struct Body {
        std::vector<Item> items;
        /// In symbols.
        std::uint64_t length = 0;
    };

    void add(std::uint64_t symbol);

    [[nodiscard]] const std::vector<Item>& items() const { return items_; }
    [[nodiscard]] const Body& body(const Item& loop) const { return bodies_[loop.id]; }
    [[nodiscard]] std::uint64_t length(const Item& item) const {
        return item.repeat == 0 ? 1 : item.repeat * body(item).length;
    }

private:
    /// Positions count from 1, so that 0 ends a chain.
    struct Links {
        /// A byte for each of the latest eight items.
        std::uint64_t context = 0;
        std::size_t same_context = 0;
        std::size_t same_due = 0;
    };

    void push(Item item);
    void pop(std::size_t count);
    std::size_t& bucket(std::uint64_t context);
    bool continue_loop();
    bool start_loop();
    bool fold_if_twice(std::size_t period);

    std::vector<Item> items_;
    std::vector<Links> links_;
    std::vector<std::size_t> by_context_;
    /// For each number of items: the loops whose next iteration would then be complete.
    std::vector<std::size_t> due_;
    std::vector<Body> bodies_;
    std::map<std::vector<Item>, std::uint64_t> body_ids_;
};

/// A stretch of a sequence that is one body several times over.
struct Repeat {
    std::uint64_t begin = 0;
    std::uint64_t period = 0;
    std::uint64_t count = 0;
    /// Those within the first iteration, in order.
    std::vector<Repeat> inner;

    [[nodiscard]] std::uint64_t length() const { return period * count; }
    [[nodiscard]] std::uint64_t end() const { return begin + length(); }
};

struct Sequence {
    std::function<std::uint32_t(std::uint64_t)> symbol;
    /// How badly an iteration would begin at a position.
    std::function<std::uint64_t(std::uint64_t)> seam = [](std::uint64_t) { return std::uint64_t{0}; };
};

/// The outermost loops between two positions, in order.
///
/// Folding inner repeats first runs the end of one iteration into the start of the next, which costs the outer loop an
/// iteration. So each loop, the longest first, then takes all that continues its period on either side. Where it could
/// begin at several places, it takes the best seam, and of those the last: first steps differ more often than last
/// ones.
std::vector<Repeat> find_repeats(const Sequence& sequence, std::uint64_t begin, std::uint64_t end);

} // namespace froom::analysis::loops
