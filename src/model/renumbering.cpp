#include "model/renumbering.hpp"

namespace froom {
namespace {

/// The old ids that remain, in their new order.
std::vector<std::uint32_t> survivors(const std::vector<std::uint32_t>& new_ids) {
    std::vector<std::uint32_t> order(new_ids.size(), undefined32);
    for (std::uint32_t old = 0; old < new_ids.size(); ++old) {
        if (new_ids[old] != undefined32) {
            order.at(new_ids[old]) = old;
        }
    }
    std::erase(order, undefined32);
    return order;
}

template <class T>
void renumber_table(Table<T>& table, const Renumbering& renumbering) {
    if constexpr (HasId<T>) {
        if (!renumbering[T::kind].empty()) {
            Table<T> moved;
            for (const std::uint32_t old : survivors(renumbering[T::kind])) {
                moved.add(std::move(table.rows[old]));
            }
            table = std::move(moved);
        }
    } else if constexpr (requires(T row) { row.owner; }) {
        std::erase_if(table.rows,
                      [&](const T& row) { return row.owner.defined() && !renumbering(row.owner).defined(); });
    }
    for (T& row : table) {
        map_refs(row, renumbering);
    }
}

} // namespace

std::uint32_t Renumbering::rank_shift(OTF2_Paradigm paradigm) const {
    const auto found = rank_shifts.find(paradigm);
    return found == rank_shifts.end() ? 0 : found->second;
}

void Renumbering::then(const Renumbering& next) {
    follow(next);
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        if (ids[kind].empty()) {
            ids[kind] = next.ids[kind];
        }
    }
}

void Renumbering::follow(const Renumbering& next) {
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        if (!next.ids[kind].empty()) {
            for (std::uint32_t& id : ids[kind]) {
                id = static_cast<std::uint32_t>(next(static_cast<Kind>(kind), id));
            }
        }
    }
    for (const auto& [paradigm, shift] : next.rank_shifts) {
        rank_shifts[paradigm] += shift;
    }
}

void Renumbering::set_order(Kind kind, const std::vector<std::uint32_t>& order, std::size_t count) {
    auto& list = (*this)[kind];
    list.assign(count, undefined32);
    for (std::uint32_t position = 0; position < order.size(); ++position) {
        list.at(order[position]) = position;
    }
}

void renumber(Definitions& definitions, const Renumbering& renumbering) {
    if (!renumbering[Kind::string].empty()) {
        Strings moved;
        for (const std::uint32_t old : survivors(renumbering[Kind::string])) {
            moved.append(definitions.strings[Ref<String>(old)]);
        }
        definitions.strings = std::move(moved);
    }
    for_each_table(definitions, [&](auto& table) { renumber_table(table, renumbering); });
}

std::vector<std::uint32_t> parents_first(const std::vector<std::uint32_t>& order,
                                         const std::vector<std::uint32_t>& parents) {
    std::vector<std::uint32_t> sorted;
    std::vector<bool> placed(parents.size());
    std::vector<std::uint32_t> chain;
    for (const std::uint32_t start : order) {
        for (std::uint32_t id = start; id != undefined32 && !placed[id]; id = parents[id]) {
            chain.push_back(id);
            if (chain.size() > parents.size()) {
                return {};
            }
        }
        for (; !chain.empty(); chain.pop_back()) {
            placed[chain.back()] = true;
            sorted.push_back(chain.back());
        }
    }
    return sorted;
}

} // namespace froom
