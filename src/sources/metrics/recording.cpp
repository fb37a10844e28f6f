#include "sources/metrics/recording.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>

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

void Recorder::add(Channel channel, Ticks time, Value value) {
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

Recording Recorder::finish(std::string creator, Pass& pass) && {
    constexpr std::size_t block_size = 16384;
    Recording result;
    result.rounded = settle_types();
    const auto file = io::Scratch::shared();
    std::uint64_t offset = file->size();
    std::vector<Sample> block;
    const auto flush = [&] {
        file->append(block.data(), block.size() * sizeof(Sample));
        block.clear();
        pass.advance(0);
    };
    const StrayTimes::Group core = times_.core();
    std::uint64_t strays = 0;
    std::optional<Entry> entry = entries_.next();
    for (std::uint32_t id = 0; id < catalogue_.series.size(); ++id) {
        Series& series = catalogue_.series[id];
        // For each channel, the time of its last value, and that of the first gap after it.
        std::vector<std::pair<Ticks, Ticks>> states(series.channels.size(), {undefined64, undefined64});
        for (; entry && entry->series == id; entry = entries_.next()) {
            Sample sample{entry->time, entry->bits, entry->channel_and_type >> type_bits,
                          static_cast<OTF2_Type>(entry->channel_and_type)};
            auto& [latest, gap] = states[sample.channel];
            if (sample.type == OTF2_TYPE_NONE) {
                gap = latest < sample.time ? std::min(gap, sample.time) : gap;
                continue;
            }
            if (const Nanoseconds time = before_2116(sample.time); time < core.first || time > core.last) {
                ++strays;
                continue;
            }
            if (std::exchange(gap, undefined64) < sample.time) {
                sample.after_gap = 1;
                catalogue_.gaps = true;
            }
            result.repeats += std::exchange(latest, sample.time) == sample.time ? 1U : 0U;
            if (sample.type != catalogue_.quantities[series.channels[sample.channel]].type) {
                sample.bits = Value::of(static_cast<double>(sample.bits)).bits;
                sample.type = OTF2_TYPE_DOUBLE;
            }
            ++series.samples;
            series.life.include(sample.time);
            block.push_back(sample);
            if (block.size() == block_size) {
                flush();
            }
        }
        result.samples.emplace_back(file, offset, series.samples);
        offset += series.samples * sizeof(Sample);
    }
    flush();
    pass.findings.count(Severity::warning, request_.label, "values with a stray time, far from all others, skipped",
                        strays);
    catalogue_.creator = std::move(creator);
    result.catalogue = std::move(catalogue_);
    return result;
}

} // namespace froom::sources::metrics
