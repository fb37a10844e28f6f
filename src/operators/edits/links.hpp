#pragma once

// Events of one location that make sense only together, such as the taking and the release of a lock. Calls have
// their stack, and what reaches other locations has analysis::Sync.

#include "model/event.hpp"

#include <unordered_map>

namespace froom::operators {

enum class LinkKind : std::uint8_t {
    none,
    rma_operation,
    rma_lock,
    io_operation,
    io_handle,
    io_lock,
    fork,
    team,
    thread,
    thread_lock,
    program,
};

enum class LinkRole : std::uint8_t { opens, continues, closes };

/// What it means if a link is opened again before it is closed.
enum class Reopening : std::uint8_t {
    replaces, ///< the first was never closed
    nests,    ///< each has its own end
    joins,    ///< one end serves all
};

struct LinkRule {
    LinkKind kind = LinkKind::none;
    LinkRole role{};
    /// The type that closes what this type opens, unless it is this type itself.
    EventType closer{};
};

inline constexpr auto link_rules = [] {
    using enum EventType;
    std::array<LinkRule, event_specs.size()> rules{};
    const auto link = [&](LinkKind kind, EventType opener, EventType closer) {
        rules.at(static_cast<std::size_t>(opener)) = {kind, LinkRole::opens, closer};
        rules.at(static_cast<std::size_t>(closer)) = {kind, LinkRole::closes, closer};
    };
    const auto also = [&](LinkKind kind, LinkRole role, EventType type) {
        rules.at(static_cast<std::size_t>(type)) = {kind, role, type};
    };
    link(LinkKind::rma_operation, RmaPut, RmaOpCompleteBlocking);
    link(LinkKind::rma_operation, RmaGet, RmaOpCompleteBlocking);
    link(LinkKind::rma_operation, RmaAtomic, RmaOpCompleteBlocking);
    also(LinkKind::rma_operation, LinkRole::closes, RmaOpCompleteNonBlocking);
    also(LinkKind::rma_operation, LinkRole::continues, RmaOpTest);
    also(LinkKind::rma_operation, LinkRole::continues, RmaOpCompleteRemote);
    link(LinkKind::rma_lock, RmaRequestLock, RmaReleaseLock);
    link(LinkKind::rma_lock, RmaAcquireLock, RmaReleaseLock);
    link(LinkKind::io_operation, IoOperationBegin, IoOperationComplete);
    also(LinkKind::io_operation, LinkRole::continues, IoOperationTest);
    also(LinkKind::io_operation, LinkRole::continues, IoOperationIssued);
    also(LinkKind::io_operation, LinkRole::closes, IoOperationCancelled);
    link(LinkKind::io_handle, IoCreateHandle, IoDestroyHandle);
    link(LinkKind::io_handle, IoDuplicateHandle, IoDestroyHandle);
    link(LinkKind::io_lock, IoAcquireLock, IoReleaseLock);
    link(LinkKind::fork, ThreadFork, ThreadJoin);
    link(LinkKind::fork, OmpFork, OmpJoin);
    link(LinkKind::team, ThreadTeamBegin, ThreadTeamEnd);
    link(LinkKind::thread, ThreadBegin, ThreadEnd);
    link(LinkKind::thread_lock, ThreadAcquireLock, ThreadReleaseLock);
    link(LinkKind::thread_lock, OmpAcquireLock, OmpReleaseLock);
    link(LinkKind::program, ProgramBegin, ProgramEnd);
    return rules;
}();

constexpr const LinkRule& link_rule(EventType type) {
    return link_rules[static_cast<std::size_t>(type)];
}

Reopening reopening_of(LinkKind kind);

/// Equal for the events of one link.
struct LinkKey {
    LinkKey() = default;
    explicit LinkKey(const Event& event);
    friend bool operator==(const LinkKey&, const LinkKey&) = default;

    struct Hash {
        std::size_t operator()(const LinkKey& key) const noexcept {
            return (key.owner * 16 + static_cast<std::size_t>(key.kind)) * 0x9E3779B97F4A7C15U + key.id;
        }
    };

    LinkKind kind = LinkKind::none;
    std::uint64_t owner = 0;
    std::uint64_t id = 0;
};

/// An event that closes what `opener` opens.
Event closer_of(const Event& opener, Ticks time);

/// The links of one location that are open, with a note on each.
template <class Note>
class OpenLinks {
public:
    /// Calls `abandon(note)` for a link that this one replaces.
    template <class Abandon>
    void open(const LinkKey& key, Note note, Abandon&& abandon) {
        auto found = open_.find(key);
        if (found == open_.end()) {
            found = insert(key);
        } else if (reopening_of(key.kind) == Reopening::replaces) {
            abandon(found->second.back());
            found->second.clear();
        }
        found->second.push_back(std::move(note));
    }

    /// Calls `visit(note)` for each link that ends, and says whether there was one.
    template <class Visit>
    bool close(const LinkKey& key, Visit&& visit) {
        const auto found = open_.find(key);
        if (found == open_.end()) {
            return false;
        }
        std::vector<Note>& notes = found->second;
        do {
            visit(notes.back());
            notes.pop_back();
        } while (!notes.empty() && reopening_of(key.kind) == Reopening::joins);
        if (notes.empty()) {
            spare_.push_back(open_.extract(found));
        }
        return true;
    }

    /// Null if no such link is open.
    [[nodiscard]] Note* innermost(const LinkKey& key) {
        const auto found = open_.find(key);
        return found == open_.end() ? nullptr : &found->second.back();
    }

    /// In no particular order.
    template <class Visit>
    void for_each(Visit&& visit) {
        for (auto& [key, notes] : open_) {
            std::for_each(notes.begin(), notes.end(), visit);
        }
    }

    [[nodiscard]] bool empty() const { return open_.empty(); }

private:
    using Map = std::unordered_map<LinkKey, std::vector<Note>, LinkKey::Hash>;

    /// Entries are used again, so a steady flow of requests allocates nothing.
    typename Map::iterator insert(const LinkKey& key) {
        if (spare_.empty()) {
            return open_.try_emplace(key).first;
        }
        auto entry = std::move(spare_.back());
        spare_.pop_back();
        entry.key() = key;
        return open_.insert(std::move(entry)).position;
    }

    Map open_;
    std::vector<typename Map::node_type> spare_;
};

} // namespace froom::operators
