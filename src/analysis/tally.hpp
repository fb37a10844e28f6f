#pragma once

#include "model/time.hpp"

#include <span>
#include <utility>
#include <vector>

namespace froom::analysis {

/// Time by slot, which can be listed and cleared at the cost of the slots that have any.
class Tally {
public:
    struct Entry {
        Ticks time = 0;
        std::uint64_t slot = 0;
    };

    explicit Tally(std::size_t slots = 0) { reserve(slots); }
    Tally(const Tally&) = delete;
    Tally& operator=(const Tally&) = delete;
    ~Tally() = default;

    void reserve(std::size_t slots) {
        const std::size_t count = size();
        times_.resize(std::max(times_.size(), slots));
        used_.resize(times_.size() + 1);
        end_ = used_.data() + count;
    }
    /// It takes no branch, since the processor cannot foresee which slots are new.
    void add(std::uint64_t slot, Ticks time) {
        const Ticks before = times_[slot];
        times_[slot] = before + time;
        *end_ = static_cast<std::uint32_t>(slot);
        end_ += static_cast<unsigned>(before == 0) & static_cast<unsigned>(time != 0);
    }
    /// Takes up to `time` from a slot, and returns how much that was. Nothing may be added until the next `drain` or
    /// `clear`.
    Ticks take(std::uint64_t slot, Ticks time) {
        const Ticks taken = std::min(time, times_[slot]);
        times_[slot] -= taken;
        return taken;
    }
    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(end_ - used_.data()); }
    /// Visits the entries in the order of their first time, and clears them.
    template <class Visit>
    void drain(Visit visit) {
        for (const std::uint32_t slot : std::span(used_.data(), std::exchange(end_, used_.data()))) {
            visit(Entry{std::exchange(times_[slot], 0), slot});
        }
    }
    void clear() {
        drain([](Entry /*dropped*/) {});
    }

private:
    std::vector<Ticks> times_;
    std::vector<std::uint32_t> used_;
    /// Of the used slots. Unlike a count, no store of a number can change it, so it stays in a register.
    std::uint32_t* end_ = nullptr;
};

} // namespace froom::analysis
