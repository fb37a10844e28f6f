#include "otf2/linker.hpp"

#include "io/sort_order.hpp"
#include "model/error.hpp"

namespace froom::otf2 {
namespace {

constexpr std::uint64_t usual_pair_bytes = 6;
/// Id maps below this size are always worth writing, and those above the next never: readers allocate a definition
/// chunk for each location.
constexpr std::uint64_t small_tables = 128U << 10U;
constexpr std::uint64_t huge_tables = 4U << 20U;

constexpr const char* tables_too_large = "locations rewritten, not linked, since their id maps would be too large";

/// Offsets under which a reader arrives at `map(correct(time))` for the raw times in `span`.
std::vector<ClockOffset> compose_offsets(const std::vector<ClockOffset>& own, const TimeMap& map, const Span& span) {
    ClockCorrection correct(own);
    std::vector<ClockOffset> offsets;
    if (!map.scales() && own.size() > 1) {
        for (const auto& [time, offset] : own) {
            offsets.push_back({time, static_cast<std::int64_t>(map.within_reach(static_cast<Ticks>(offset)))});
        }
        return offsets;
    }
    const auto target_of = [&](Ticks knot) {
        // The input's correction rounds to its own ticks, and that error must not tilt the line.
        const ClockCorrection::Piece& piece = correct.piece_at(knot);
        return map.unclamped(piece(knot), piece.drift(knot) - std::rint(piece.drift(knot)));
    };
    std::vector<Ticks> knots{span.first};
    if (target_of(span.first) < 0) { // it is raised to 0, which must not tilt the line either
        knots.push_back(span.first + 1);
    }
    for (const ClockOffset& offset : own) {
        if (offset.time > knots.back() && offset.time < span.last) {
            knots.push_back(offset.time);
        }
    }
    knots.push_back(std::max(span.last, knots.back() + 1));
    for (const Ticks knot : knots) {
        offsets.push_back({knot, static_cast<std::int64_t>(std::max<Wide>(0, target_of(knot)) - knot)});
    }
    const auto is_zero = [](const ClockOffset& offset) { return offset.offset == 0; };
    return std::all_of(offsets.begin(), offsets.end(), is_zero) ? std::vector<ClockOffset>() : offsets;
}

} // namespace

void Linker::learn(const Translation& translation) {
    if (std::exchange(translation_, &translation) == &translation) {
        return;
    }
    changed_count_ = 0;
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        changed_[kind].clear();
        translation.ids[kind].for_each([&](std::uint64_t from, std::uint64_t to) {
            if (from != to && from != undefined64) {
                changed_[kind].emplace_back(from, to);
            }
        });
        changed_count_ += changed_[kind].size();
    }
}

const char* Linker::obstacle(const StoredEvents* stored) {
    if (stored == nullptr) {
        return "locations rewritten, not linked, since an operator changes them or they are not OTF2";
    }
    const ArchiveAccess& access = *stored->access;
    learn(*stored->translation);
    if (!access.layout.plain_files || access.layout.event_chunk != output_.event_chunk) {
        return "locations rewritten, not linked, since their chunk size is not that of the other inputs";
    }
    if (stored->translation->shifts_ranks()) {
        return "locations rewritten, not linked, since the ranks in their events shift";
    }
    if (!changed_[index_of(Kind::io_paradigm)].empty()) {
        return "locations rewritten, not linked, since their I/O paradigm ids change";
    }
    const std::uint64_t worthwhile = std::clamp(stored->files.event_bytes(), small_tables, huge_tables);
    return changed_count_ * usual_pair_bytes > worthwhile ? tables_too_large : nullptr;
}

LocalDefinitions Linker::compose_tables(const LocalDefinitions& local) const {
    LocalDefinitions composed;
    for (std::size_t kind = 0; kind < mapped_kinds; ++kind) {
        const MappingTable& own = local.tables[kind];
        const std::uint64_t all_ones = undefined_id(static_cast<Kind>(kind));
        auto& pairs = composed.tables[kind].sparse;
        const auto add = [&](std::uint64_t id) { pairs.emplace_back(id, translation_->ids[kind](own(id) & all_ones)); };
        for (std::uint64_t id = 0; id < own.dense.size(); ++id) {
            add(id);
        }
        for (const auto* list : {&own.sparse, &changed_[kind]}) {
            for (const IdPair& pair : *list) {
                add(pair.first);
            }
        }
        std::erase_if(pairs, [](const IdPair& pair) { return pair.first == pair.second; });
        io::sort_stretches(std::span(pairs), std::less());
        pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    }
    return composed;
}

std::optional<Extent> Linker::link(const EventSource& events, const std::string& label, std::uint64_t location,
                                   Pass& pass) {
    const StoredEvents* stored = events.stored();
    const auto decline = [&](const char* reason) {
        pass.findings.count(Severity::notice, label, reason, 1);
        return std::nullopt;
    };
    if (const char* reason = obstacle(stored)) {
        return decline(reason);
    }
    if (!stored->files.events) {
        return std::nullopt;
    }
    LocalDefinitions local;
    Extent extent;
    try {
        local = stored->local_definitions();
        extent = stored->peek({});
    } catch (const Damage&) {
        return decline("locations rewritten, not linked, since they are damaged"); // which refuses or salvages them
    }

    LocalDefinitions composed = compose_tables(local);
    if (!extent.span.empty()) {
        composed.offsets = compose_offsets(local.offsets, translation_->time, extent.span);
        ClockCorrection correct(composed.offsets);
        extent.span = {correct(extent.span.first), correct(extent.span.last)};
    }
    const std::vector<std::uint8_t> bytes = encode_local_definitions(composed);
    if (bytes.size() > 2 * huge_tables) {
        return decline(tables_too_large);
    }
    largest_definitions_ = std::max<std::uint64_t>(largest_definitions_, bytes.size());
    io::File definitions = io::File::create(output_.local_definitions(location));
    definitions.write(bytes.data(), bytes.size());
    definitions.close();

    const std::string source = stored->access->layout.events(stored->files.id);
    if (io::link_file(source, output_.events(location)) == io::Shared::copied) {
        pass.findings.count(Severity::notice, label, "event files copied, since the file system cannot link them", 1);
    }
    io::expect_unchanged(source, *stored->files.events);
    pass.advance(stored->files.event_bytes());
    return extent;
}

} // namespace froom::otf2
