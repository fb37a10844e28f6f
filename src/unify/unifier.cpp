#include "unify/unifier.hpp"

#include <algorithm>

namespace froom::unify {

/// One call of `absorb`. Tables are taken in the order of definition, so a record's references have their new ids
/// before its content is compared.
class Absorption {
public:
    Absorption(Unifier& unifier, Definitions& from)
        : into_(unifier.unified_), known_(unifier.known_), first_regions_(unifier.first_regions_),
          lists_(unifier.lists_), from_(from) {}

    Renumbering run() && {
        for (std::size_t kind = 0; kind < all_kinds; ++kind) {
            ids_.ids[kind].assign(from_.count(static_cast<Kind>(kind)), undefined32);
        }
        ids_[Kind::string] = into_.strings.intern_all(from_.strings);
        first_regions_.resize(into_.strings.size());
        find_rank_shifts();
        std::size_t table_number = 0;
        for_each_table(from_, [&](auto& table) { absorb_table(table, known_.at(table_number++)); });
        return std::move(ids_);
    }

private:
    void find_rank_shifts() {
        for (const auto& [paradigm, list] : lists_) {
            ids_.rank_shifts[paradigm] = static_cast<std::uint32_t>(into_.groups[list].members.size());
        }
    }

    template <class T>
    void absorb_table(Table<T>& table, DigestIndex& known) {
        const std::vector<Digest> attached = attached_content(table);
        Table<T>& unified = into_.table<T>();
        for (std::size_t old = 0; old < table.size(); ++old) {
            T& row = table.rows[old];
            renumber_row(row);
            shift_ranks(row);
            const auto fresh = static_cast<std::uint32_t>(unified.size());
            std::uint32_t id = find_by_name(row, fresh);
            if (id == undefined32) {
                const auto key = attached.empty() ? identity(row) : identity(row, attached[old]);
                id = key ? known.find_or_add(*key, fresh) : fresh;
            }
            if constexpr (std::is_same_v<T, Group>) {
                join_members(row, Ref<Group>(id));
            }
            if (id == fresh) {
                unified.add(std::move(row));
            }
            if constexpr (HasId<T>) {
                ids_[T::kind][old] = id;
            }
        }
    }

    template <class T>
    [[gnu::flatten]] void renumber_row(T& row) const {
        map_refs(row, ids_);
    }

    /// The id of a region that is the first of its name, or equal to that one. Otherwise `undefined32`.
    template <class T>
    std::uint32_t find_by_name([[maybe_unused]] const T& row, [[maybe_unused]] std::uint32_t fresh) {
        if constexpr (std::is_same_v<T, Region>) {
            if (row.name.defined()) {
                Ref<Region>& first = first_regions_[row.name.id];
                first = first.defined() ? first : Ref<Region>(fresh);
                return first.id == fresh || into_.regions.rows[first.id].fields() == row.fields() ? first.id
                                                                                                  : undefined32;
            }
        }
        return undefined32;
    }

    /// What decides whether two rows are one; nothing for a row that keeps its identity.
    template <class T, class... Attached>
    static std::optional<Digest> identity(const T& row, const Attached&... attached) {
        if constexpr (std::is_same_v<T, Group>) {
            if (row.type == OTF2_GROUP_TYPE_COMM_LOCATIONS || row.type == OTF2_GROUP_TYPE_COMM_SELF) {
                return digest_of(row.type, row.paradigm);
            }
        } else if constexpr (std::is_same_v<T, Metric>) {
            if (row.is_instance) {
                return std::nullopt;
            }
        }
        if constexpr (T::unifies == Unifies::by_key) {
            return digest_of(row.key());
        } else if constexpr (T::unifies == Unifies::by_content) {
            return ((attached == unique) || ...) ? std::nullopt : std::optional(digest_of(row, attached...));
        } else {
            return std::nullopt;
        }
    }

    /// For each call path or calling context, a digest of the set of its parameters or properties.
    template <class T>
    std::vector<Digest> attached_content(const Table<T>& owners) {
        if constexpr (std::is_same_v<T, Callpath>) {
            return digest_by_owner(from_.callpath_parameters, owners.size());
        } else if constexpr (std::is_same_v<T, CallingContext>) {
            return digest_by_owner(from_.calling_context_properties, owners.size());
        } else {
            return {};
        }
    }

    template <class T>
    std::vector<Digest> digest_by_owner(const Table<T>& table, std::size_t owners) {
        using Owner = typename decltype(T::owner)::Target;
        std::vector<Digest> digests(owners);
        std::vector<std::pair<std::uint32_t, Digest>> items;
        for (T row : table) {
            const std::uint32_t owner = std::exchange(row.owner, {}).id;
            if (owner != undefined32) {
                // A value that refers to the table in work has no new id yet, so it cannot be compared.
                const bool comparable = row.value.target() != Owner::kind;
                map_refs(row, ids_);
                items.emplace_back(owner, comparable ? digest_of(row) : unique);
            }
        }
        std::sort(items.begin(), items.end());
        items.erase(std::unique(items.begin(), items.end()), items.end());
        for (const auto& [owner, item] : items) {
            digests[owner] = item == unique ? unique : digest_of(digests[owner], item);
        }
        return digests;
    }

    template <class T>
    void shift_ranks(T& row) const {
        if constexpr (std::is_same_v<T, Group>) {
            if (row.type == OTF2_GROUP_TYPE_COMM_GROUP) {
                const std::uint32_t shift = ids_.rank_shift(row.paradigm);
                for (std::uint64_t& member : row.members) {
                    member += member == undefined64 ? 0 : shift;
                }
            }
        } else if constexpr (std::is_same_v<T, CartCoordinate>) {
            const CartTopology* topology = into_.topologies.find(row.owner);
            const Comm* comm = topology == nullptr ? nullptr : into_.comms.find(topology->comm);
            const Group* group = comm == nullptr ? nullptr : into_.groups.find(comm->group);
            row.rank += group != nullptr && group->has_global_ranks() ? ids_.rank_shift(group->paradigm) : 0;
        }
    }

    void join_members(const Group& row, Ref<Group> id) {
        if (row.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && !lists_.try_emplace(row.paradigm, id).second) {
            auto& members = into_.groups[id].members;
            members.insert(members.end(), row.members.begin(), row.members.end());
        }
    }

    /// Sorts last, so that it decides for its owner.
    static constexpr Digest unique{undefined64, undefined64};

    Definitions& into_;
    decltype(Unifier::known_)& known_;
    std::vector<Ref<Region>>& first_regions_;
    decltype(Unifier::lists_)& lists_;
    Definitions& from_;
    Renumbering ids_;
};

Renumbering Unifier::absorb(Definitions from) {
    return Absorption(*this, from).run();
}

Renumbering unify_again(Definitions& definitions) {
    const Clock clock = definitions.clock;
    Unifier unifier;
    Renumbering renumbering = unifier.absorb(std::move(definitions));
    definitions = std::move(unifier).take();
    definitions.clock = clock;
    return renumbering;
}

} // namespace froom::unify
