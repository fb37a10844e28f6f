#pragma once

#include "parallel/ask_root.hpp"
#include "tables/catalog.hpp"
#include "tables/rows.hpp"
#include "tables/timeline/writer.hpp"

#include <unordered_map>

namespace froom::sinks::data {

using namespace tables;

/// What a format needs to turn cells into what users see.
struct Legend {
    /// `origin` is the time of the first event, from which all times count.
    Legend(Context shared, const Catalog& known, std::optional<Ticks> origin)
        : context(shared), catalog(known), ticks_per_second(known.definitions.clock.rate), origin_ticks(origin),
          origin_wall_clock(origin ? known.definitions.clock.covering({*origin, *origin}).wall_clock() : std::nullopt),
          time(origin.value_or(0), 0, ticks_per_second, nanoseconds_per_second),
          duration(0, 0, ticks_per_second, nanoseconds_per_second) {}

    Context context;
    const Catalog& catalog;
    std::uint64_t ticks_per_second;
    std::optional<Ticks> origin_ticks;
    std::optional<Nanoseconds> origin_wall_clock;
    /// From ticks to nanoseconds.
    TimeMap time, duration;
};

/// What the root says of the cells of one column. A rank asks only about those that it meets.
template <class Entry>
class Glossary {
public:
    /// Collective: afterwards, `describe(cell)` on the root is known for all these cells.
    template <class Describe>
    void learn(parallel::World& world, std::span<const std::uint64_t> cells, Describe describe) {
        if (entries_.size() > chunk_rows) {
            entries_.clear();
        }
        std::set<std::uint64_t> unknown;
        for (std::size_t at = 0; at < cells.size(); ++at) {
            if ((at == 0 || cells[at] != cells[at - 1]) && !entries_.contains(cells[at])) {
                unknown.insert(cells[at]);
            }
        }
        for (auto& [cell, entry] : parallel::ask_root(world, unknown, describe)) {
            entries_.emplace(cell, std::move(entry));
        }
        latest_ = nullptr;
    }

    const Entry& operator[](std::uint64_t cell) {
        if (latest_ == nullptr || latest_->first != cell) {
            latest_ = &*entries_.find(cell);
        }
        return latest_->second;
    }

private:
    std::unordered_map<std::uint64_t, Entry> entries_;
    const std::pair<const std::uint64_t, Entry>* latest_ = nullptr;
};

/// A format for tables. Every rank has one and encodes with it; only the root calls the rest, in the order given here.
class Format : public Interface {
public:
    /// Collective.
    virtual Encoded encode(const Chunk& chunk) = 0;

    virtual void create(const std::string& path) = 0;
    virtual void begin_table(const Schema& schema, std::uint64_t rows) = 0;
    virtual void write(std::uint64_t first_row, const Encoded& chunk) = 0;
    virtual void finish() = 0;
};

// What is passed must outlive the format.
std::unique_ptr<Format> hdf5_format(const Legend& legend);
std::unique_ptr<Format> csv_format(const Legend& legend);
std::unique_ptr<Format> folded_format(const Legend& legend);

class JoinedFile;

/// A format for timelines. Every rank has one, and writes its locations with it.
class TimelineFormat : public TimelineWriter {
public:
    /// On the root.
    virtual void header() = 0;
    virtual void trailer() {}
};

// Collective.
std::unique_ptr<TimelineFormat> chrome_format(const Legend& legend, const Strings& texts, JoinedFile& file);
std::unique_ptr<TimelineFormat> perfetto_format(const Legend& legend, const Strings& texts, JoinedFile& file);

} // namespace froom::sinks::data
