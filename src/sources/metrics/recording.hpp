#pragma once

// What every metric format is read into: series of samples, with no OTF2 ids yet. The small catalogue can travel to
// the root, while the samples stay in a scratch file of the rank that parsed them.

#include "io/external_sort.hpp"
#include "model/definitions.hpp"
#include "model/stream.hpp"
#include "sources/source.hpp"
#include "sources/stray_times.hpp"

#include <map>
#include <unordered_map>

namespace froom::sources::metrics {

inline constexpr std::size_t most_series = 200'000;
inline constexpr std::size_t most_channels = 2'000'000;

/// What is measured.
struct Quantity {
    std::string name;
    std::string unit;
    OTF2_MetricMode mode = OTF2_METRIC_ABSOLUTE_POINT;
    OTF2_Type type = OTF2_TYPE_DOUBLE;
    std::string description;
    FROOM_FIELDS(name, unit, mode, type, description)
};

/// What is measured on: a host, or one part of it.
struct Subject {
    /// Empty if the file names none.
    std::string host;
    /// A device, task or rank. Empty for the host as a whole.
    std::string part;
    /// Set for a process that may be an MPI rank. Those of one `world` were started together.
    std::optional<std::uint64_t> rank;
    std::string world;
    FROOM_FIELDS(host, part, rank, world)
};

/// The samples of one subject, which become one location.
struct Series {
    Subject subject;
    /// Positions in `Catalogue::quantities`, by channel.
    std::vector<std::uint32_t> channels;
    std::uint64_t samples = 0;
    /// When the subject is known to have existed, in nanoseconds.
    Span life;
    FROOM_FIELDS(subject, channels, samples, life)
};

enum class Timing : std::uint8_t {
    dated,   ///< nanoseconds from 1970
    elapsed, ///< nanoseconds from a start that the file does not give
};

struct Catalogue {
    std::string creator;
    Timing timing = Timing::dated;
    /// The values sum up a whole run, and their time is only its start.
    bool totals = false;
    /// Whether any sample follows a gap.
    bool gaps = false;
    std::vector<Quantity> quantities;
    std::vector<Series> series;
    FROOM_FIELDS(creator, timing, totals, gaps, quantities, series)
};

struct Sample {
    Ticks time = 0;
    std::uint64_t bits = 0;
    std::uint32_t channel = 0;
    std::uint16_t type = OTF2_TYPE_NONE;
    /// 1 if the file lacks values between the one before it in its channel and this.
    std::uint16_t after_gap = 0;
};

/// The samples of one series, by time.
class Samples {
public:
    Samples() = default;
    Samples(std::shared_ptr<const io::Scratch> file, std::uint64_t offset, std::uint64_t count)
        : file_(std::move(file)), offset_(offset), count_(count) {}

    [[nodiscard]] std::uint64_t size() const { return count_; }
    [[nodiscard]] Span span() const;
    /// Those from `first` to `last`, both included.
    [[nodiscard]] Samples between(Wide first, Wide last) const;
    /// Fills `block` with the samples from position `from` on.
    void read(std::uint64_t from, std::span<Sample> block) const;

private:
    [[nodiscard]] Ticks time_at(std::uint64_t position) const;
    [[nodiscard]] std::uint64_t count_before(Wide time) const;

    std::shared_ptr<const io::Scratch> file_;
    std::uint64_t offset_ = 0;
    std::uint64_t count_ = 0;
};

struct Recording {
    [[nodiscard]] Span span() const;

    Catalogue catalogue;
    /// By series.
    std::vector<Samples> samples;
    /// How many samples have the time of the one before them in their channel.
    std::uint64_t repeats = 0;
    /// How many whole numbers had more digits than the double that holds them.
    std::uint64_t rounded = 0;
};

/// Takes samples in any order, in a fixed amount of memory. Those of one time keep their order.
class Recorder {
public:
    /// One quantity of one series.
    struct Channel {
        std::uint32_t series = 0;
        std::uint32_t index = 0;
    };

    explicit Recorder(const Request& request) : request_(request) {}

    // Each returns the same id for the same arguments.
    std::uint32_t series(const Subject& subject);
    std::uint32_t quantity(const Quantity& quantity);
    Channel channel(std::uint32_t series, std::uint32_t quantity) {
        const auto& channels = catalogue_.series[series].channels;
        if (const std::uint32_t index = seen_[quantity].likely_index;
            index < channels.size() && channels[index] == quantity) {
            return {series, index};
        }
        const auto known = find_channel(series, quantity);
        return known ? *known : add_channel(series, quantity);
    }
    [[nodiscard]] std::optional<Channel> find_channel(std::uint32_t series, std::uint32_t quantity);
    /// For formats that list each series once. One whose names repeat goes to a further part, with `hint` and a number.
    Channel new_channel(Subject subject, const Quantity& measured, std::string_view hint = {});

    /// `value` has its quantity's type, or is a UINT64 for a DOUBLE. Such a quantity becomes UINT64 if all its
    /// values are, and a double would round one.
    void add(Channel channel, Ticks time, Value value);
    /// Says that the file has no value where it should have one.
    void add_gap(Channel channel, Ticks time);
    /// For doubles at even steps, which need no sorting: opens a column, and returns its number.
    std::size_t begin_column();
    /// To the latest column. NaN is a gap.
    void add_to_column(double value) {
        column_values_.append(&value, sizeof value);
        ++columns_.back().count;
    }
    /// Says whose values a column has. One that is never placed is dropped. A series takes only columns, or
    /// none.
    void place_column(std::size_t column, Channel channel, Ticks start, Ticks step);
    [[nodiscard]] std::uint64_t column_size(std::size_t column) const { return columns_[column].count; }
    void extend_life(std::uint32_t series, Ticks time) { catalogue_.series[series].life.include(time); }

    /// The result is dated. Stray times are left out, with a warning.
    Recording finish(std::string creator, Pass& pass) &&;

private:
    static constexpr std::uint32_t type_bits = 8;

    /// A gap has no type.
    struct Entry {
        Ticks time = 0;
        std::uint64_t bits = 0;
        std::uint64_t order = 0;
        std::uint32_t series = 0;
        std::uint32_t channel_and_type = 0;

        [[nodiscard]] std::uint32_t bucket() const { return series; }
        friend bool operator<(const Entry& a, const Entry& b) {
            return a.series != b.series ? a.series < b.series
                                        : (a.time != b.time ? a.time < b.time : a.order < b.order);
        }
    };
    struct Seen {
        bool only_unsigned = true;
        std::uint64_t beyond_double = 0;
        /// The quantity's last channel. In a table it has the same index in every series.
        std::uint32_t likely_index = 0;
    };

    struct Column {
        /// In `column_values_`.
        std::uint64_t first = 0;
        std::uint64_t count = 0;
        Channel channel{undefined32};
        Ticks time = 0;
        Ticks step = 0;
    };
    class SampleWriter;

    void merge_columns(std::span<Column> columns, SampleWriter& writer) const;
    Channel add_channel(std::uint32_t series, std::uint32_t quantity);
    /// Returns how many values will be rounded.
    std::uint64_t settle_types();

    const Request& request_;
    Catalogue catalogue_;
    std::vector<Seen> seen_; // by quantity
    DigestIndex series_ids_;
    DigestIndex quantity_ids_;
    std::unordered_map<std::uint64_t, std::uint32_t> channel_ids_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> uses_; // by series and quantity
    io::ExternalSort<Entry> entries_;
    std::uint64_t added_ = 0;
    std::vector<Column> columns_;
    io::Scratch column_values_;
    /// The values of a row count as one time.
    StrayTimes times_;
    Ticks last_time_ = undefined64;
};

} // namespace froom::sources::metrics
