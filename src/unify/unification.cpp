#include "unify/unification.hpp"

#include "unify/arrange.hpp"

namespace froom::unify {
namespace {

/// Numbers the rows that `key` cannot tell apart.
template <class T, class Key>
void number_twins(Table<T>& table, Key key) {
    std::map<Digest, std::uint32_t> seen;
    for (T& row : table) {
        row.twin = seen[key(row)]++;
    }
}

void keep_twins_apart(Definitions& definitions) {
    const auto text = [&](Ref<String> ref) {
        return std::pair(ref.defined(), digest_of_bytes(definitions.strings[ref]));
    };
    number_twins(definitions.attributes,
                 [&](const Attribute& row) { return digest_of(text(row.name), text(row.description), row.type); });
    number_twins(definitions.nodes, [&](const SystemTreeNode& row) {
        return digest_of(text(row.name), text(row.class_name), row.parent);
    });
}

template <class T>
void label_names(Table<T>& table, Strings& strings, const std::string& label) {
    for (T& row : table) {
        if (!strings[row.name].empty()) {
            row.name = strings.append(label + ": " + std::string(strings[row.name]));
        }
    }
}

} // namespace

void Unification::add(InputIndex input, const std::string& label, Definitions definitions, FileIds ids,
                      Findings& findings) {
    for (Location& location : definitions.locations) {
        location.input = input;
    }
    for (Marker& marker : definitions.markers) {
        marker.input = input;
    }
    keep_twins_apart(definitions);
    if (several_inputs_) {
        label_names(definitions.location_groups, definitions.strings, label);
        label_names(definitions.comms, definitions.strings, label);
    }
    const std::size_t groups = definitions.groups.size();
    const auto index = static_cast<std::uint32_t>(input);
    added_[index] = {label, std::move(ids), normalise_comm_groups(definitions, label, findings)};
    Renumbering& new_ids = ids_[index] = unifier_.absorb(std::move(definitions));
    new_ids[Kind::group].resize(groups); // no event can mean a group that we have added
}

Renumbering Unification::reduce(parallel::World& world, Definitions& unified) {
    std::vector<std::pair<int, Renumbering>> children;
    int step = 1;
    for (; step < world.size(); step *= 2) {
        std::map<int, Bytes> outbox;
        if (world.rank() % (2 * step) == step) {
            outbox[world.rank() - step] = std::exchange(unifier_, {}).definitions().pack();
        }
        for (auto& [child, packed] : world.exchange(std::move(outbox))) {
            Definitions definitions = Definitions::unpack(std::exchange(packed, {}));
            children.emplace_back(child, unifier_.absorb(std::move(definitions)));
        }
    }
    unified = std::exchange(unifier_, {}).take();
    Renumbering final_ids = arrange(unified);
    for (step /= 2; step != 0; step /= 2) {
        std::map<int, Renumbering> outbox;
        if (!children.empty() && children.back().first == world.rank() + step) {
            children.back().second.follow(final_ids);
            outbox.insert(std::move(children.back()));
            children.pop_back();
        }
        for (auto& [parent, received] : world.exchange(std::move(outbox))) {
            final_ids = std::move(received);
        }
    }
    return final_ids;
}

Translation Unification::translation_of(const Added& input, Renumbering ids) {
    const auto id_in_file = [&](Kind kind, std::uint64_t position) {
        const auto& list = input.ids[index_of(kind)];
        return list.empty() ? position : list[position];
    };
    Translation translation;
    translation.label = input.label;
    for (const Kind kind : {Kind::comm, Kind::rma_win}) {
        RankShifts& ranks = kind == Kind::comm ? translation.comm_ranks : translation.window_ranks;
        std::vector<std::uint32_t> shifts;
        for (const GlobalRanks& global : input.global_ranks) {
            const std::uint32_t shift = global.shift + ids.rank_shift(global.paradigm);
            if (global.kind == kind && shift != 0) {
                shifts.resize(ids[kind].size(), undefined32);
                shifts[global.position] = shift;
                for (const std::uint64_t location : global.exempt) {
                    ranks.exempt.emplace_back(id_in_file(kind, global.position), id_in_file(Kind::location, location));
                }
            }
        }
        std::sort(ranks.exempt.begin(), ranks.exempt.end());
        ranks.by_owner = shifts.empty() ? IdMap() : IdMap(input.ids[index_of(kind)], std::move(shifts));
    }
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        translation.ids[kind] = IdMap(input.ids[kind], std::move(ids.ids[kind]));
    }
    return translation;
}

Unified Unification::finish(parallel::World& world, bool stable_matching) && {
    Unified unified;
    Renumbering final_ids;
    if (stable_matching && several_inputs_ && match_nearly(world, unifier_.definitions(), ids_, unified.matches)) {
        final_ids = unifier_.absorb(std::exchange(unifier_, {}).take());
    }
    final_ids.then(reduce(world, unified.definitions));
    for (auto& [input, ids] : ids_) {
        ids.follow(final_ids);
        unified.translations[input] = translation_of(added_[input], std::move(ids));
    }
    return unified;
}

} // namespace froom::unify
