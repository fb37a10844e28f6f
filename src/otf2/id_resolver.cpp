#include "otf2/id_resolver.hpp"

#include "model/error.hpp"
#include "model/renumbering.hpp"
#include "model/translation.hpp"

#include <numeric>

namespace froom::otf2 {
namespace {

/// For each row, the row of its own table that it refers to. No record has more than one such reference.
template <class T>
std::vector<std::uint32_t> parents_in(Table<T>& table) {
    std::vector<std::uint32_t> parents;
    for (std::size_t position = 0; position < table.size(); ++position) {
        map_refs(table.rows[position], [&](Kind kind, std::uint64_t id) {
            if (kind == T::kind) {
                parents.resize(table.size(), undefined32);
                parents[position] = static_cast<std::uint32_t>(id);
            }
            return id;
        });
    }
    return parents;
}

} // namespace

void IdResolver::define_irregular(Kind kind, std::uint64_t id) {
    Space& space = spaces_[index_of(kind)];
    auto& ids = ids_[index_of(kind)];
    for (auto position = static_cast<std::uint32_t>(ids.size()); position < space.count; ++position) {
        space.positions[position] = position;
        ids.push_back(position);
    }
    ids.push_back(id);
    repeated_ += space.positions.insert_or_assign(id, space.count).second ? 0U : 1U;
}

[[gnu::noinline]] std::uint64_t IdResolver::postpone(std::uint64_t id) {
    if (postponed_.size() == max_definitions) {
        fail("an archive has more than {} references to later definitions.", max_definitions);
    }
    postponed_.push_back(id);
    return max_definitions + postponed_.size() - 1;
}

FileIds IdResolver::finish(Definitions& definitions, const std::string& path, const std::string& label,
                           Findings& findings) {
    // EZTrace gives MPI_COMM_WORLD's group the id of the COMM_LOCATIONS group, which is found by its type.
    std::uint64_t harmless = 0;
    const auto& group_ids = ids_[index_of(Kind::group)];
    const auto& groups = definitions.groups.rows;
    for (std::size_t at = 0; at + 1 < group_ids.size(); ++at) {
        const bool is_pair = groups[at].type == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
                             groups[at + 1].type == OTF2_GROUP_TYPE_COMM_GROUP && group_ids[at] == group_ids[at + 1];
        harmless += is_pair ? 1U : 0U;
    }
    findings.count(harmless == repeated_ ? Severity::notice : Severity::warning, label,
                   "ids defined twice, with both definitions kept", repeated_);
    if (postponed_.empty()) {
        return std::move(ids_);
    }
    std::uint64_t dangling = 0;
    const auto settle = [&](Kind kind, std::uint64_t position) {
        position = position < max_definitions ? position : find(kind, postponed_[position - max_definitions]);
        dangling += position == undefined64 ? 1U : 0U;
        return position;
    };
    for_each_table(definitions, [&](auto& table) {
        for (auto& row : table) {
            map_refs(row, settle);
        }
    });
    findings.count(Severity::warning, label, dangling_references, dangling);
    put_parents_first(definitions, path);
    return std::move(ids_);
}

void IdResolver::put_parents_first(Definitions& definitions, const std::string& path) {
    Renumbering renumbering;
    const auto sort = [&](Kind kind, const char* name, const std::vector<std::uint32_t>& parents) {
        std::vector<std::uint32_t> order(parents.size());
        std::iota(order.begin(), order.end(), 0U);
        order = parents_first(order, parents);
        if (order.size() != parents.size()) {
            throw Damage(fmt::format("{} is corrupt: the parents of its {} definitions form a cycle.", path, name),
                         skip_input_remedy);
        }
        if (std::is_sorted(order.begin(), order.end())) {
            return;
        }
        renumbering.set_order(kind, order, order.size());
        auto& ids = ids_[index_of(kind)];
        std::vector<std::uint64_t> moved;
        for (const std::uint32_t old : order) {
            // An event means the last definition of an id, wherever that one has moved.
            const std::uint64_t id = ids.empty() ? old : ids[old];
            moved.push_back(find(kind, id) == old ? id : undefined64);
        }
        ids = std::move(moved);
    };
    for_each_table(definitions, [&]<class T>(Table<T>& table) {
        if constexpr (HasId<T>) {
            sort(T::kind, T::record_name, parents_in(table));
        }
    });
    renumber(definitions, renumbering);
}

} // namespace froom::otf2
