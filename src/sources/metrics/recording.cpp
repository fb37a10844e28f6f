#include "sources/metrics/recording.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <cmath>

namespace froom::sources::metrics {
namespace {

/// As StrayTimes takes it.
Nanoseconds before_2116(Ticks time) {
    return static_cast<Nanoseconds>(std::min(time, Ticks{1} << 62U));
}

} // namespace

void Samples::read(std::uint64_t from, std::span<Sample> block) const {
    file_->read(offset_ + from * sizeof(Sample), block.data(), block.size_bytes());
}

Ticks Samples::time_at(std::uint64_t position) const {
    Sample sample;
    read(position, {&sample, 1});
    return sample.time;
}

Span Samples::span() const {
    return count_ == 0 ? Span() : Span{time_at(0), time_at(count_ - 1)};
}

std::uint64_t Samples::count_before(Wide time) const {
    std::uint64_t low = 0;
    for (std::uint64_t high = count_; low < high;) {
        const std::uint64_t middle = low + (high - low) / 2;
        if (time_at(middle) < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

Samples Samples::between(Wide first, Wide last) const {
    const std::uint64_t begin = count_before(first);
    return {file_, offset_ + begin * sizeof(Sample), std::max(count_before(last + 1), begin) - begin};
}

Span Recording::span() const {
    Span all;
    for (const Samples& series : samples) {
        all.include(series.span());
    }
    return all;
}

std::uint32_t Recorder::series(const Subject& subject) {
    const auto fresh = static_cast<std::uint32_t>(catalogue_.series.size());
    const std::uint32_t id = series_ids_.find_or_add(digest_of(subject), fresh);
    if (id == fresh) {
        if (fresh == most_series) {
            fail("{} names more than {} hosts, devices or tasks, which is the limit; split the file.", request_.path,
                 grouped(most_series));
        }
        catalogue_.series.push_back({subject});
    }
    return id;
}

Recorder::Channel Recorder::new_channel(Subject subject, const Quantity& measured, std::string_view hint) {
    const std::uint32_t id = quantity(measured);
    if (const std::size_t use = ++uses_[{series(subject), id}]; use > 1) {
        subject.part = trimmed(fmt::format("{}{}{} ({})", subject.part, hint.empty() ? "" : " ", hint, use));
    }
    return channel(series(subject), id);
}

std::uint32_t Recorder::quantity(const Quantity& quantity) {
    const auto fresh = static_cast<std::uint32_t>(catalogue_.quantities.size());
    const std::uint32_t id = quantity_ids_.find_or_add(digest_of(quantity), fresh);
    if (id == fresh) {
        catalogue_.quantities.push_back(quantity);
        seen_.emplace_back();
    }
    return id;
}

std::optional<Recorder::Channel> Recorder::find_channel(std::uint32_t series, std::uint32_t quantity) {
    const auto found = channel_ids_.find(std::uint64_t{series} << 32U | quantity);
    if (found == channel_ids_.end()) {
        return std::nullopt;
    }
    return Channel{series, seen_[quantity].likely_index = found->second};
}

Recorder::Channel Recorder::add_channel(std::uint32_t series, std::uint32_t quantity) {
    if (channel_ids_.size() == most_channels) {
        fail("{} holds more than {} metrics on all its hosts and devices, which is the limit; split the file.",
             request_.path, grouped(most_channels));
    }
    auto& channels = catalogue_.series[series].channels;
    const Channel channel{series, static_cast<std::uint32_t>(channels.size())};
    channel_ids_.emplace(std::uint64_t{series} << 32U | quantity, channel.index);
    channels.push_back(quantity);
    return channel;
}

[[gnu::flatten]] void Recorder::add(Channel channel, Ticks time, Value value) {
    constexpr std::uint64_t exact_in_double = std::uint64_t{1} << 53U;
    if (std::exchange(last_time_, time) != time) {
        times_.add(before_2116(time));
    }
    Seen& seen = seen_[catalogue_.series[channel.series].channels[channel.index]];
    if (value.type != OTF2_TYPE_UINT64) {
        seen.only_unsigned = false;
    } else if (value.bits > exact_in_double) {
        ++seen.beyond_double;
    }
    entries_.add({time, value.bits, added_++, channel.series, channel.index << type_bits | value.type});
}

void Recorder::add_gap(Channel channel, Ticks time) {
    entries_.add({time, 0, added_++, channel.series, channel.index << type_bits | OTF2_TYPE_NONE});
}

std::size_t Recorder::begin_column() {
    columns_.push_back({column_values_.size() / sizeof(double)});
    return columns_.size() - 1;
}

void Recorder::place_column(std::size_t column, Channel channel, Ticks start, Ticks step) {
    Column& placed = columns_[column];
    placed = {placed.first, placed.count, channel, start, step};
    for (std::uint64_t at = 0; at < placed.count; ++at) {
        times_.add(before_2116(start + at * step));
    }
}

std::uint64_t Recorder::settle_types() {
    std::uint64_t rounded = 0;
    for (std::size_t id = 0; id < seen_.size(); ++id) {
        OTF2_Type& type = catalogue_.quantities[id].type;
        if (type == OTF2_TYPE_DOUBLE && seen_[id].beyond_double != 0 && seen_[id].only_unsigned) {
            type = OTF2_TYPE_UINT64;
        }
        rounded += type == OTF2_TYPE_DOUBLE ? seen_[id].beyond_double : 0;
    }
    return rounded;
}

/// Takes the values of one series after another, by time, to a scratch file.
class Recorder::SampleWriter {
public:
    SampleWriter(Catalogue& catalogue, StrayTimes::Group core, Recording& result, Pass& pass)
        : catalogue_(catalogue), core_(core), result_(result), pass_(pass) {}

    void begin(Series& series) {
        series_ = &series;
        offset_ = file_->size() + filled_ * sizeof(Sample);
        states_.clear();
        for (const std::uint32_t quantity : series.channels) {
            states_.push_back({.type = catalogue_.quantities[quantity].type});
        }
    }

    /// A gap has no type.
    [[gnu::always_inline]] void add(Ticks time, std::uint32_t channel, OTF2_Type type, std::uint64_t bits) {
        State& state = states_[channel];
        if (type == OTF2_TYPE_NONE) {
            state.gap = state.latest < time ? std::min(state.gap, time) : state.gap;
            return;
        }
        if (before_2116(time) < core_.first || before_2116(time) > core_.last) {
            ++strays;
            return;
        }
        const bool after_gap = std::exchange(state.gap, undefined64) < time;
        catalogue_.gaps = catalogue_.gaps || after_gap;
        result_.repeats += std::exchange(state.latest, time) == time ? 1U : 0U;
        ++series_->samples;
        series_->life.include(time);
        Sample& sample = block_[filled_];
        sample.time = time;
        sample.bits = type == state.type ? bits : Value::of(static_cast<double>(bits)).bits;
        sample.channel = channel;
        sample.type = type == state.type ? type : OTF2_Type{OTF2_TYPE_DOUBLE};
        sample.after_gap = after_gap ? 1 : 0;
        if (++filled_ == block_.size()) {
            flush();
        }
    }

    void end() { result_.samples.emplace_back(file_, offset_, series_->samples); }
    void flush() {
        file_->append(block_.data(), std::exchange(filled_, 0) * sizeof(Sample));
        pass_.advance(0);
    }

    std::uint64_t strays = 0;

private:
    struct State {
        /// The time of the channel's last value, and that of the first gap after it.
        Ticks latest = undefined64;
        Ticks gap = undefined64;
        OTF2_Type type = OTF2_TYPE_NONE;
    };

    Catalogue& catalogue_;
    StrayTimes::Group core_;
    Recording& result_;
    Pass& pass_;
    std::shared_ptr<io::Scratch> file_ = io::Scratch::shared();
    std::vector<Sample> block_ = std::vector<Sample>(16384);
    std::size_t filled_ = 0;
    Series* series_ = nullptr;
    std::uint64_t offset_ = 0;
    std::vector<State> states_;
};

/// Those of one time keep their order.
void Recorder::merge_columns(std::span<Column> columns, SampleWriter& writer) const {
    const std::size_t block_size = std::clamp<std::size_t>((1U << 18U) / (columns.size() + 1), 4, 4096);
    std::vector<std::vector<double>> blocks(columns.size()); // of what comes next, the last first
    // By their next time. Those of one step go on together until another is due.
    std::map<Ticks, std::vector<std::size_t>> due;
    for (std::size_t at = 0; at < columns.size(); ++at) {
        due[columns[at].time].push_back(at);
    }
    while (!due.empty()) {
        auto node = due.extract(due.begin());
        std::vector<std::size_t>& group = node.mapped();
        std::sort(group.begin(), group.end());
        const Ticks step = columns[group.front()].step;
        std::uint64_t rounds = due.empty() ? undefined64 : (due.begin()->first - node.key() - 1) / step + 1;
        for (const std::size_t at : group) {
            rounds = std::min(rounds, columns[at].step == step ? columns[at].count : 1);
        }
        for (; rounds != 0; --rounds) {
            for (const std::size_t at : group) {
                Column& column = columns[at];
                std::vector<double>& block = blocks[at];
                if (block.empty()) {
                    block.resize(std::min(block_size, column.count));
                    column_values_.read(column.first * sizeof(double), block.data(), block.size() * sizeof(double));
                    column.first += block.size();
                    std::reverse(block.begin(), block.end());
                }
                const auto type = static_cast<OTF2_Type>(std::isnan(block.back()) ? OTF2_TYPE_NONE : OTF2_TYPE_DOUBLE);
                writer.add(column.time, column.channel.index, type, Value::of(block.back()).bits);
                block.pop_back();
                column.time += column.step;
                --column.count;
            }
        }
        for (const std::size_t at : group) {
            if (columns[at].count != 0) {
                due[columns[at].time].push_back(at);
            }
        }
    }
}

[[gnu::flatten]] Recording Recorder::finish(std::string creator, Pass& pass) && {
    Recording result;
    result.rounded = settle_types();
    SampleWriter writer(catalogue_, times_.core(), result, pass);
    std::erase_if(columns_, [](const Column& column) { return column.count == 0; });
    std::stable_sort(columns_.begin(), columns_.end(),
                     [](const Column& a, const Column& b) { return a.channel.series < b.channel.series; });
    auto column = columns_.begin();
    std::optional<Entry> entry = entries_.next();
    for (std::uint32_t id = 0; id < catalogue_.series.size(); ++id) {
        writer.begin(catalogue_.series[id]);
        for (; entry && entry->series == id; entry = entries_.next()) {
            writer.add(entry->time, entry->channel_and_type >> type_bits,
                       static_cast<OTF2_Type>(entry->channel_and_type), entry->bits);
        }
        const auto end = std::find_if(column, columns_.end(), [&](auto& one) { return one.channel.series != id; });
        merge_columns({std::exchange(column, end), end}, writer);
        writer.end();
    }
    writer.flush();
    pass.findings.count(Severity::warning, request_.label, "values with a stray time, far from all others, skipped",
                        writer.strays);
    catalogue_.creator = std::move(creator);
    result.catalogue = std::move(catalogue_);
    return result;
}

} // namespace froom::sources::metrics
