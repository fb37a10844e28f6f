#pragma once

#include "tables/catalog.hpp"
#include "tables/rows.hpp"

namespace froom::sinks::data {

using namespace tables;

/// Turns collected cells into what users see. It is the same on every rank.
class Legend {
public:
    /// `origin` is the time of the first event, from which all times count.
    Legend(const Catalog& known, const Clock& clock, std::optional<Ticks> origin)
        : catalog(known), ticks_per_second(clock.rate), origin_ticks(origin),
          origin_wall_clock(origin ? clock.covering({*origin, *origin}).wall_clock() : std::nullopt),
          times_(origin.value_or(0), 0, clock.rate, nanoseconds_per_second),
          durations_(0, 0, clock.rate, nanoseconds_per_second) {}

    [[nodiscard]] std::uint64_t nanoseconds(Ticks time) const { return times_(time); }

    /// Nanoseconds for a time or duration, the id for a location, and otherwise the cell as it is.
    [[nodiscard]] std::uint64_t shown(Holds holds, std::uint64_t cell) const {
        switch (holds) {
        case Holds::time:
            return times_(cell);
        case Holds::duration:
            return durations_(cell);
        case Holds::location:
            return cell == undefined64 ? cell : catalog.locations[cell].id;
        default:
            return cell;
        }
    }

    const Catalog& catalog;
    const std::uint64_t ticks_per_second;
    const std::optional<Ticks> origin_ticks;
    const std::optional<Nanoseconds> origin_wall_clock;

private:
    TimeMap times_;
    TimeMap durations_;
};

/// The catalog's texts in a format's quoting. Each is quoted once, when it is first needed.
class QuotedTexts {
public:
    QuotedTexts(const Strings& texts, std::string (*quote)(std::string_view))
        : texts_(texts), quote_(quote), quoted_(texts.size() + 1) {}

    const std::string& operator[](Ref<String> ref) {
        std::string& quoted = quoted_[std::min<std::size_t>(ref.id, texts_.size())];
        if (quoted.empty()) {
            quoted = quote_(texts_[ref]);
        }
        return quoted;
    }

private:
    const Strings& texts_;
    std::string (*quote_)(std::string_view);
    std::vector<std::string> quoted_;
};

/// A file format. Every rank has one and encodes with it; only the root calls the rest, in the order given here.
class Format : public Interface {
public:
    virtual Encoded encode(const Chunk& chunk) = 0;

    virtual void create(const std::string& path) = 0;
    virtual void begin_table(const Schema& schema, std::uint64_t rows) = 0;
    virtual void write(std::uint64_t first_row, const Encoded& chunk) = 0;
    virtual void finish() = 0;
};

// What is passed must outlive the format.
std::unique_ptr<Format> hdf5_format(const Legend& legend, Findings& findings);
std::unique_ptr<Format> csv_format(const Legend& legend, Findings& findings);
std::unique_ptr<Format> chrome_format(const Legend& legend, Findings& findings);
std::unique_ptr<Format> chrome_gzip_format(const Legend& legend, Findings& findings);

} // namespace froom::sinks::data
