#pragma once

#include "parallel/world.hpp"

#include <span>

namespace froom::parallel {

/// Collective: the root's bytes, for each other rank in a mapped scratch file. Null on the root.
std::shared_ptr<const void> broadcast_to_file(World& world, std::string_view bytes);

/// An array that the root fills and all ranks look things up in, such as one with an entry for each location.
///
/// Only the root holds a large one. The other ranks map a scratch file, so they load just the pages that they look at,
/// and the system may take those back.
template <serial::Flat T>
class SharedArray {
public:
    SharedArray() = default;
    explicit SharedArray(std::vector<T> values) : values_(std::move(values)) {}
    /// Collective: the root's values.
    SharedArray(World& world, std::vector<T> values) : values_(std::move(values)) { share(world); }

    /// Until it is shared.
    void push_back(const T& value) { values_.push_back(value); }

    /// Collective: all ranks take the root's values.
    void share(World& world) {
        constexpr std::size_t most_bytes_in_memory = std::size_t{1} << 16U;
        const bool fits = values_.size() * sizeof(T) <= most_bytes_in_memory;
        auto [count, small] = world.broadcast(std::pair(values_.size(), fits ? values_ : std::vector<T>()));
        if (count != small.size()) {
            file_ =
                broadcast_to_file(world, {reinterpret_cast<const char*>(values_.data()), values_.size() * sizeof(T)});
            mapped_ = {static_cast<const T*>(file_.get()), file_ ? count : 0};
        }
        if (!world.is_root()) {
            values_ = std::move(small);
        }
    }

    [[nodiscard]] std::span<const T> all() const { return file_ ? mapped_ : std::span<const T>(values_); }
    [[nodiscard]] std::size_t size() const { return all().size(); }
    [[nodiscard]] bool empty() const { return all().empty(); }
    [[nodiscard]] const T& operator[](std::size_t index) const { return all()[index]; }

private:
    std::vector<T> values_;
    std::shared_ptr<const void> file_;
    std::span<const T> mapped_;
};

/// Collective.
template <class... T>
void share_arrays(World& world, SharedArray<T>&... arrays) {
    (arrays.share(world), ...);
}

} // namespace froom::parallel
