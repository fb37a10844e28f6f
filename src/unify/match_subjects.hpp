#pragma once

// What stable matching needs to know of regions and of hosts. Each gives, for a definition, a name under which it
// meets its candidates, and its content in words, since the ids of one rank mean nothing to another.

#include "unify/near_matches.hpp"
#include "unify/stable_matching.hpp"

namespace froom::unify {

/// Nothing stands for UNDEFINED.
using Words = std::optional<std::string>;

class RegionSubject {
public:
    static constexpr Kind kind = Kind::region;

    struct Content {
        Words name, canonical_name, description, file;
        Region numbers; // with no references
        FROOM_FIELDS(name, canonical_name, description, file, numbers)
    };

    /// Contenders that may meet, with the texts that their traits point to.
    struct Sorted {
        std::string bucket;
        std::string signature;
        std::string file;
        std::string canonical;
        std::uint32_t line = 0;
    };

    explicit RegionSubject(Definitions& definitions) : definitions_(definitions) {}

    /// Equal for all candidates of a definition, and for a few more.
    [[nodiscard]] std::uint64_t name_hash(std::uint32_t id) const;
    [[nodiscard]] Content content(std::uint32_t id) const;
    void replace(std::uint32_t id, const Content& content);

    /// Tells apart what shares a name hash: only equal buckets are candidates.
    static std::vector<Sorted> sort_out(const std::vector<const Content*>& contents);
    static Described describe(const Content& content, std::uint32_t input);
    /// Empty if there is nothing to tell.
    static std::string reason(const Content& joined, const Content& kept);

private:
    Definitions& definitions_;
};

class HostSubject {
public:
    static constexpr Kind kind = Kind::system_tree_node;

    struct Content {
        Words name;
        bool is_host = false;
        std::string parent_domain;
        Digest path;       // of the classes and names from the root
        Digest short_path; // the same, with short host names
        FROOM_FIELDS(name, is_host, parent_domain, path, short_path)
    };
    using Sorted = RegionSubject::Sorted;

    explicit HostSubject(Definitions& definitions);

    [[nodiscard]] std::uint64_t name_hash(std::uint32_t id) const { return contents_[id].short_path.low; }
    [[nodiscard]] Content content(std::uint32_t id) const { return contents_[id]; }
    void replace(std::uint32_t id, const Content& content);

    static std::vector<Sorted> sort_out(const std::vector<const Content*>& contents);
    static Described describe(const Content& content, std::uint32_t input);
    static std::string reason(const Content& joined, const Content& kept);

private:
    Definitions& definitions_;
    std::vector<Content> contents_;
};

} // namespace froom::unify
