#include "operators/cleanup/needed.hpp"

#include <set>

namespace froom::operators {
namespace {

/// Grows a set of definitions until it holds all that its members need.
class Closure {
public:
    Closure(Definitions& definitions, analysis::Usage start) : definitions_(definitions), kept_(std::move(start)) {}

    void keep_all(Kind kind) {
        for (std::size_t id = definitions_.count(kind); id-- != 0;) {
            kept_.add(kind, id);
        }
    }

    /// Tools take these for the shape of the run, whether or not an event names them.
    void keep_layout() {
        for (std::size_t id = 0; id < definitions_.comms.size(); ++id) {
            const Comm& comm = definitions_.comms.rows[id];
            const Group* group = definitions_.groups.find(comm.group);
            if (!comm.parent.defined() && !comm.is_inter && group != nullptr && group->paradigm == OTF2_PARADIGM_MPI &&
                !group->members.empty()) {
                keep(Kind::comm, id);
            }
        }
        for (std::size_t id = 0; id < definitions_.topologies.size(); ++id) {
            const Comm* comm = definitions_.comms.find(definitions_.topologies.rows[id].comm);
            const Group* group = comm == nullptr ? nullptr : definitions_.groups.find(comm->group);
            if (group == nullptr || group->type != OTF2_GROUP_TYPE_COMM_GROUP || !group->members.empty()) {
                keep(Kind::cart_topology, id);
            }
        }
    }

    analysis::Usage finish() && {
        do {
            grown_ = false;
            keep_descriptions();
            for_each_table(definitions_, [&](auto& table) { follow(table); });
        } while (grown_);
        return std::move(kept_);
    }

private:
    void keep(Kind kind, std::uint64_t id) {
        grown_ = grown_ || !kept_.has(kind, id);
        kept_.add(kind, id);
    }

    template <class T>
    [[nodiscard]] bool stays(Ref<T> ref) const {
        return !ref.defined() || kept_.has(ref);
    }

    /// These describe other definitions, and stay for as long as those do.
    void keep_descriptions() {
        std::set<OTF2_Paradigm> with_ranks;
        for (std::size_t id = definitions_.groups.size(); id-- != 0;) {
            Group& group = definitions_.groups.rows[id];
            const auto kind = group.varying_refs().kind;
            if (group.type == OTF2_GROUP_TYPE_COMM_GROUP && kept_.has(Kind::group, id)) {
                with_ranks.insert(group.paradigm);
            }
            if ((group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && with_ranks.contains(group.paradigm)) ||
                (kind && std::any_of(group.members.begin(), group.members.end(),
                                     [&](std::uint64_t member) { return kept_.has(*kind, member); }))) {
                keep(Kind::group, id);
            }
        }
        for (std::size_t id = 0; id < definitions_.callsites.size(); ++id) {
            if (const Callsite& site = definitions_.callsites.rows[id]; stays(site.entered) && stays(site.left)) {
                keep(Kind::callsite, id);
            }
        }
        for (std::size_t id = 0; id < definitions_.callpaths.size(); ++id) {
            if (const Callpath& path = definitions_.callpaths.rows[id]; stays(path.parent) && stays(path.region)) {
                keep(Kind::callpath, id);
            }
        }
    }

    /// Backwards, since references lead to earlier rows.
    template <class T>
    void follow(Table<T>& table) {
        for (std::size_t id = table.size(); id-- != 0;) {
            T& row = table.rows[id];
            bool alive = true;
            if constexpr (HasId<T>) {
                alive = kept_.has(T::kind, id);
            } else if constexpr (requires { row.owner; }) {
                alive = stays(row.owner);
            }
            if (alive) {
                map_refs(row, [&](Kind kind, std::uint64_t target) {
                    // Being listed in a group is no use.
                    if (!std::is_same_v<T, Group> || kind == Kind::string) {
                        keep(kind, target);
                    }
                    return target;
                });
            }
        }
    }

    Definitions& definitions_;
    analysis::Usage kept_;
    bool grown_ = false;
};

} // namespace

analysis::Usage needed(Definitions& definitions, analysis::Usage usage, Sweep sweep) {
    Closure closure(definitions, std::move(usage));
    for (std::size_t index = 0; index < all_kinds; ++index) {
        const auto kind = static_cast<Kind>(index);
        const bool is_place = kind == Kind::location_group || kind == Kind::system_tree_node;
        const Sweep swept_from = kind == Kind::string ? Sweep::strings : is_place ? Sweep::and_places : Sweep::most;
        if (kind == Kind::location || sweep < swept_from) {
            closure.keep_all(kind);
        }
    }
    closure.keep_layout();
    return std::move(closure).finish();
}

Renumbering keep_only(Definitions& definitions, const analysis::Usage& kept) {
    Renumbering renumbering;
    for (std::size_t index = 0; index < all_kinds; ++index) {
        const auto kind = static_cast<Kind>(index);
        const std::size_t count = definitions.count(kind);
        std::uint32_t next = 0;
        for (std::size_t id = 0; id < count; ++id) {
            renumbering[kind].push_back(kept.has(kind, id) ? next++ : undefined32);
        }
    }
    for (Group& group : definitions.groups) {
        if (const auto kind = group.varying_refs().kind) {
            std::erase_if(group.members, [&](std::uint64_t id) { return id != undefined64 && !kept.has(*kind, id); });
        }
    }
    renumber(definitions, renumbering);
    return renumbering;
}

} // namespace froom::operators
