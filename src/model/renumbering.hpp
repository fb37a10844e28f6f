#pragma once

#include "model/definitions.hpp"

#include <map>

namespace froom {

/// New ids for dense old ones. A kind with no list keeps its ids; `undefined32` in a list removes a definition.
struct Renumbering {
    std::array<std::vector<std::uint32_t>, all_kinds> ids;
    /// How far the positions in each paradigm's COMM_LOCATIONS group have moved.
    std::map<OTF2_Paradigm, std::uint32_t> rank_shifts;
    FROOM_FIELDS(ids, rank_shifts)

    std::vector<std::uint32_t>& operator[](Kind kind) { return ids[index_of(kind)]; }
    const std::vector<std::uint32_t>& operator[](Kind kind) const { return ids[index_of(kind)]; }

    /// The new id, or `undefined64`.
    std::uint64_t operator()(Kind kind, std::uint64_t id) const {
        const auto& list = (*this)[kind];
        if (list.empty()) {
            return id;
        }
        return id < list.size() && list[id] != undefined32 ? list[id] : undefined64;
    }
    template <class T>
    Ref<T> operator()(Ref<T> ref) const {
        return Ref<T>((*this)(T::kind, ref.id));
    }

    [[nodiscard]] std::uint32_t rank_shift(OTF2_Paradigm paradigm) const;

    /// Makes this the renumbering that is followed by `next`.
    void then(const Renumbering& next);
    /// The same for a renumbering that lists all its definitions, so that a kind with no list has none.
    void follow(const Renumbering& next);

    /// Numbers the definitions of a kind in the order given. Those that `order` lacks are removed.
    void set_order(Kind kind, const std::vector<std::uint32_t>& order, std::size_t count);
};

/// Reorders and removes definitions; no two may get one id. What is owned by a removed definition goes with it, and
/// other references to it become UNDEFINED.
void renumber(Definitions& definitions, const Renumbering& renumbering);

/// `order`, with each id moved behind its ancestors. `parents[id]` is `undefined32` for a root. Empty on a cycle.
std::vector<std::uint32_t> parents_first(const std::vector<std::uint32_t>& order,
                                         const std::vector<std::uint32_t>& parents);

} // namespace froom
