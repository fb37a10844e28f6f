#pragma once

// Events of one location that make sense only together, such as a request and its completion. Calls have a stack of
// their own.

#include "model/event.hpp"

#include <unordered_map>

namespace froom::operators {

enum class Bond : std::uint8_t {
    none,
    request,
    collective,
    rma_collective,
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
    Bond bond = Bond::none;
    LinkRole role{};
    /// The type that closes what this type opens, unless it is this type itself.
    EventType closer{};
};

inline constexpr auto link_rules = [] {
    using enum EventType;
    std::array<LinkRule, event_specs.size()> rules{};
    const auto link = [&](Bond bond, EventType opener, EventType closer) {
        rules.at(static_cast<std::size_t>(opener)) = {bond, LinkRole::opens, closer};
        rules.at(static_cast<std::size_t>(closer)) = {bond, LinkRole::closes, closer};
    };
    const auto also = [&](Bond bond, LinkRole role, EventType type) {
        rules.at(static_cast<std::size_t>(type)) = {bond, role, type};
    };
    link(Bond::request, MpiIsend, MpiIsendComplete);
    link(Bond::request, MpiIrecvRequest, MpiIrecv);
    link(Bond::request, NonBlockingCollectiveRequest, NonBlockingCollectiveComplete);
    also(Bond::request, LinkRole::continues, MpiRequestTest);
    also(Bond::request, LinkRole::closes, MpiRequestCancelled);
    link(Bond::collective, MpiCollectiveBegin, MpiCollectiveEnd);
    link(Bond::rma_collective, RmaCollectiveBegin, RmaCollectiveEnd);
    link(Bond::rma_operation, RmaPut, RmaOpCompleteBlocking);
    link(Bond::rma_operation, RmaGet, RmaOpCompleteBlocking);
    link(Bond::rma_operation, RmaAtomic, RmaOpCompleteBlocking);
    also(Bond::rma_operation, LinkRole::closes, RmaOpCompleteNonBlocking);
    also(Bond::rma_operation, LinkRole::continues, RmaOpTest);
    also(Bond::rma_operation, LinkRole::continues, RmaOpCompleteRemote);
    link(Bond::rma_lock, RmaRequestLock, RmaReleaseLock);
    link(Bond::rma_lock, RmaAcquireLock, RmaReleaseLock);
    link(Bond::io_operation, IoOperationBegin, IoOperationComplete);
    also(Bond::io_operation, LinkRole::continues, IoOperationTest);
    also(Bond::io_operation, LinkRole::continues, IoOperationIssued);
    also(Bond::io_operation, LinkRole::closes, IoOperationCancelled);
    link(Bond::io_handle, IoCreateHandle, IoDestroyHandle);
    link(Bond::io_handle, IoDuplicateHandle, IoDestroyHandle);
    link(Bond::io_lock, IoAcquireLock, IoReleaseLock);
    link(Bond::fork, ThreadFork, ThreadJoin);
    link(Bond::fork, OmpFork, OmpJoin);
    link(Bond::team, ThreadTeamBegin, ThreadTeamEnd);
    link(Bond::thread, ThreadBegin, ThreadEnd);
    link(Bond::thread_lock, ThreadAcquireLock, ThreadReleaseLock);
    link(Bond::thread_lock, OmpAcquireLock, OmpReleaseLock);
    link(Bond::program, ProgramBegin, ProgramEnd);
    return rules;
}();

constexpr const LinkRule& link_rule(EventType type) {
    return link_rules[static_cast<std::size_t>(type)];
}

Reopening reopening_of(Bond bond);

/// Equal for the events of one link.
struct LinkKey {
    LinkKey() = default;
    explicit LinkKey(const Event& event);
    explicit LinkKey(Bond nameless) : bond(nameless) {}
    friend bool operator==(const LinkKey&, const LinkKey&) = default;

    struct Hash {
        std::size_t operator()(const LinkKey& key) const noexcept {
            return (key.owner * 16 + static_cast<std::size_t>(key.bond)) * 0x9E3779B97F4A7C15U + key.id;
        }
    };

    Bond bond = Bond::none;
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
        } else if (reopening_of(key.bond) == Reopening::replaces) {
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
        } while (!notes.empty() && reopening_of(key.bond) == Reopening::joins);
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
