#pragma once

#include "model/ref.hpp"
#include "model/serial.hpp"

#include <vector>

namespace froom {

/// A fixed map from an input's ids, which may be sparse and huge, to dense ones.
///
/// It is a plain array where that is small, and otherwise a list of arithmetic runs. The ids of a large run are
/// regular, so its maps stay small however many locations it has, and can be sent to every rank that reads from it.
class IdMap {
public:
    IdMap() = default;
    /// Maps `keys[i]`, or `i` if there are no keys, to `values[i]`. Of two equal keys, the last counts.
    IdMap(const std::vector<std::uint64_t>& keys, std::vector<std::uint32_t> values);

    /// `undefined64` if the id is not in the map.
    std::uint64_t operator()(std::uint64_t id) const {
        if (id < array_.size()) {
            return array_[id] == undefined32 ? undefined64 : array_[id];
        }
        return search(id);
    }

    [[nodiscard]] bool empty() const { return array_.empty() && runs_.empty(); }

    /// Calls `visit(key, value)` by ascending key.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (std::uint64_t key = 0; key < array_.size(); ++key) {
            if (array_[key] != undefined32) {
                visit(key, std::uint64_t{array_[key]});
            }
        }
        for (const Run& run : runs_) {
            for (std::uint32_t step = 0; step < run.count; ++step) {
                visit(run.key + step * run.key_step, run.value_at(step));
            }
        }
    }

    FROOM_FIELDS(array_, runs_)

private:
    struct Run {
        std::uint64_t key = 0;
        std::uint64_t key_step = 1;
        std::uint32_t value = 0;
        std::uint32_t value_step = 0; // modulo 2^32
        std::uint32_t count = 1;

        [[nodiscard]] std::uint64_t value_at(std::uint32_t step) const { return value + step * value_step; }
    };

    void extend_runs(std::uint64_t key, std::uint32_t value);
    [[nodiscard]] std::uint64_t search(std::uint64_t id) const;

    std::vector<std::uint32_t> array_;
    std::vector<Run> runs_;
};

} // namespace froom
