#include "unify/near_matches.hpp"

#include "io/sort_order.hpp"
#include "model/text.hpp"
#include "unify/match_subjects.hpp"

#include <fmt/core.h>

namespace froom::unify {
namespace {

/// Where a definition first appears. As ranks hold consecutive inputs, its order does not depend on their number.
using Appearance = std::pair<int, std::uint32_t>; // rank, id in that rank's set

/// Runs stable matching for one kind of definition.
template <class Subject>
class Matchmaking {
public:
    Matchmaking(parallel::World& world, Definitions& definitions, const InputIds& inputs)
        : world_(world), subject_(definitions), count_(static_cast<std::uint32_t>(definitions.count(Subject::kind))),
          inputs_(inputs) {}

    bool run(std::vector<NearMatch>& matches) {
        std::map<std::uint64_t, std::vector<Entry>> by_name;
        for (auto& [rank, entries] : world_.exchange(describe(find_contested()))) {
            for (Entry& entry : entries) {
                entry.rank = rank;
                by_name[entry.name_hash].push_back(std::move(entry));
            }
        }
        for (const auto& [name, entries] : by_name) {
            solve(entries);
            world_.poll();
        }
        bool changed = false;
        for (const auto& [owner, replacements] : world_.exchange(std::move(replacements_))) {
            for (const auto& [id, content] : replacements) {
                subject_.replace(id, content);
                changed = true;
            }
        }
        auto all = world_.concatenate(std::move(found_));
        std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
        for (auto& [appearance, match] : all) {
            matches.push_back(std::move(match));
        }
        return changed;
    }

private:
    using Content = typename Subject::Content;

    struct Claim {
        std::uint64_t name_hash;
        std::uint64_t content_hash;
        std::uint32_t id;
        int rank;

        [[nodiscard]] std::uint64_t bucket() const { return name_hash; }
        friend bool operator<(const Claim& a, const Claim& b) { return a.name_hash < b.name_hash; }
    };
    /// By the rank that owns the name.
    using Claims = std::map<int, std::vector<Claim>>;

    struct Entry {
        std::uint64_t name_hash = 0;
        std::uint32_t id = 0;
        int rank = 0;
        Content content;
        std::vector<std::uint32_t> inputs;
        FROOM_FIELDS(name_hash, id, content, inputs)
    };

    /// Most names have one definition, on one rank or on many. So only hashes travel until it is known which have more:
    /// first those of all names, then those of the contents whose names repeat.
    Claims find_contested() {
        Claims claims;
        for (std::uint32_t id = 0; id < count_; ++id) {
            const std::uint64_t hash = subject_.name_hash(id);
            const std::uint64_t unlike_all = std::uint64_t{id} << 32U | static_cast<unsigned>(world_.rank());
            claims[world_.owner_of(hash)].push_back({hash, unlike_all, id, world_.rank()});
        }
        claims = keep_rivals(std::move(claims));
        for (auto& [owner, own] : claims) {
            for (Claim& claim : own) {
                claim.content_hash = digest_of(subject_.content(claim.id)).low;
            }
        }
        return keep_rivals(std::move(claims));
    }

    /// Collective: those of this rank's claims whose name is claimed with another content too.
    Claims keep_rivals(Claims outbox) {
        std::vector<Claim> claims;
        for (const auto& [rank, received] : world_.exchange(std::exchange(outbox, {}))) {
            claims.insert(claims.end(), received.begin(), received.end());
        }
        io::SortOrder<Claim, std::less<>> order_of;
        const std::span order = order_of(claims);
        for (auto first = order.begin(), end = first; first != order.end(); first = end) {
            bool differ = false;
            for (; end != order.end() && claims[*end].name_hash == claims[*first].name_hash; ++end) {
                differ = differ || claims[*end].content_hash != claims[*first].content_hash;
            }
            for (; differ && first != end; ++first) {
                outbox[claims[*first].rank].push_back(claims[*first]);
            }
        }
        return world_.exchange(std::move(outbox));
    }

    std::map<int, std::vector<Entry>> describe(const Claims& contested) {
        std::map<int, std::vector<Entry>> outbox;
        std::vector<Entry*> entry_of(contested.empty() ? 0 : count_);
        for (const auto& [owner, claims] : contested) {
            auto& entries = outbox[owner];
            for (const Claim& claim : claims) {
                entries.push_back({claim.name_hash, claim.id, 0, subject_.content(claim.id), {}});
            }
            std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.id < b.id; });
            for (Entry& entry : entries) {
                entry_of[entry.id] = &entry;
            }
        }
        for (auto input = inputs_.begin(); input != inputs_.end() && !contested.empty(); ++input) {
            for (const std::uint32_t id : input->second[Subject::kind]) {
                Entry* entry = entry_of[id];
                if (entry != nullptr && (entry->inputs.empty() || entry->inputs.back() != input->first)) {
                    entry->inputs.push_back(input->first);
                }
            }
        }
        return outbox;
    }

    /// `entries` are in order of first appearance. Several ranks may have sent the same definition.
    void solve(const std::vector<Entry>& entries) {
        std::vector<std::vector<const Entry*>> copies;
        std::vector<const Content*> distinct;
        DigestIndex seen;
        for (const Entry& entry : entries) {
            const auto fresh = static_cast<std::uint32_t>(distinct.size());
            const std::uint32_t at = seen.find_or_add(digest_of(entry.content), fresh);
            if (at == fresh) {
                distinct.push_back(&entry.content);
                copies.emplace_back();
            }
            copies[at].push_back(&entry);
        }
        if (distinct.size() < 2) {
            return;
        }
        const auto sorted = Subject::sort_out(distinct);
        std::map<std::string_view, std::vector<std::size_t>> buckets;
        for (std::size_t at = 0; at < sorted.size(); ++at) {
            buckets[sorted[at].bucket].push_back(at);
        }
        for (const auto& [name, members] : buckets) {
            std::vector<Contender> contenders;
            for (const std::size_t at : members) {
                contenders.push_back(
                    {{sorted[at].canonical, sorted[at].signature, sorted[at].file, sorted[at].line}, {}});
                for (const Entry* copy : copies[at]) {
                    contenders.back().inputs.insert(contenders.back().inputs.end(), copy->inputs.begin(),
                                                    copy->inputs.end());
                }
            }
            const auto representatives = find_representatives(contenders);
            for (std::size_t at = 0; at < members.size(); ++at) {
                if (representatives[at] != at) {
                    join(copies[members[at]], *copies[members[representatives[at]]].front());
                }
            }
        }
    }

    void join(const std::vector<const Entry*>& copies, const Entry& kept) {
        const Entry& first = *copies.front();
        std::string reason = Subject::reason(first.content, kept.content);
        if (reason.empty()) {
            return;
        }
        for (const Entry* copy : copies) {
            replacements_[copy->rank].emplace_back(copy->id, kept.content);
        }
        found_.push_back({{first.rank, first.id},
                          {Subject::kind, Subject::describe(first.content, first.inputs.front()),
                           Subject::describe(kept.content, kept.inputs.front()), std::move(reason)}});
    }

    parallel::World& world_;
    Subject subject_;
    std::uint32_t count_;
    const InputIds& inputs_;
    std::map<int, std::vector<std::pair<std::uint32_t, Content>>> replacements_;
    std::vector<std::pair<Appearance, NearMatch>> found_;
};

} // namespace

bool match_nearly(parallel::World& world, Definitions& definitions, const InputIds& inputs,
                  std::vector<NearMatch>& matches) {
    const bool hosts = Matchmaking<HostSubject>(world, definitions, inputs).run(matches);
    const bool regions = Matchmaking<RegionSubject>(world, definitions, inputs).run(matches);
    return hosts || regions;
}

std::string matches_csv(const std::vector<NearMatch>& matches, const std::vector<std::string>& labels) {
    const auto cells = [&](const Described& one) {
        return fmt::format("{},{},{},{}", csv_text(labels.at(one.input)), csv_text(one.name), csv_text(one.file),
                           one.line);
    };
    std::string text = "kind,input,name,file,line,kept_input,kept_name,kept_file,kept_line,reason,format_version\n";
    for (const NearMatch& match : matches) {
        text += fmt::format("{},{},{},{},1\n", match.kind == Kind::region ? "region" : "host", cells(match.joined),
                            cells(match.kept), match.reason);
    }
    return text;
}

} // namespace froom::unify
