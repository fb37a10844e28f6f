#include "model/translation.hpp"

#include <unordered_set>

namespace froom {
namespace {

class TranslatedSource final : public EventSource {
public:
    TranslatedSource(std::shared_ptr<const EventSource> source, std::shared_ptr<const Translation> translation,
                     std::uint64_t location)
        : source_(std::move(source)), translation_(std::move(translation)), location_(location) {}

    void read(EventSink& sink, Pass& pass) const override {
        TranslatingSink translating(*translation_, location_, sink);
        source_->read(translating, pass);
        translating.translator.report(pass.findings);
    }

    [[nodiscard]] Extent extent(Pass& pass) const override {
        Extent found = source_->extent(pass);
        found.span = translation_->time(found.span);
        return found;
    }

    [[nodiscard]] std::optional<Ticks> first_time(Pass& pass) const override {
        const auto time = source_->first_time(pass);
        return time ? std::optional(translation_->time(*time)) : std::nullopt;
    }

    [[nodiscard]] std::shared_ptr<const EventSource> retranslated(const Retranslate& change) const override {
        return translated(source_, change(translation_), location_);
    }

private:
    std::shared_ptr<const EventSource> source_;
    std::shared_ptr<const Translation> translation_;
    std::uint64_t location_;
};

} // namespace

std::uint64_t RankShifts::operator()(std::uint64_t owner, std::uint64_t location) const {
    const std::uint64_t shift = by_owner(owner);
    const bool stays =
        shift == undefined64 || std::binary_search(exempt.begin(), exempt.end(), std::pair(owner, location));
    return stays ? 0 : shift;
}

void Translator::translate_any(Event& event) {
    event.time = translate_time(event.time);
    if (event.time < latest_) {
        event.time = latest_;
        ++held_;
    }
    latest_ = event.time;
    if (event.type == EventType::BufferFlush) {
        event[Field::stop_time] = translate_time(event[Field::stop_time]);
    }
    if (event.spec().rank_slot != EventSpec::absent && translation_.shifts_ranks()) {
        shift_rank(event);
    }
    map_event_refs(event, [&](Kind kind, std::uint64_t id) {
        const std::uint64_t mapped = translation_[kind](id);
        dangling_ += mapped == undefined64 ? 1 : 0;
        return mapped;
    });
    if (event.attributes.size() > 1) {
        drop_repeated_attributes(event);
    }
}

Ticks Translator::translate_time(Ticks time) {
    const TimeMap& map = translation_.time;
    if (map.in_reach(time)) {
        return map.within_reach(time);
    }
    // A time that has stepped back to before the origin is counted as held.
    out_of_range_ += map.unclamped(time) > Wide{undefined64} ? 1U : 0U;
    return map(time);
}

void Translator::shift_rank(Event& event) const {
    const EventSpec& spec = event.spec();
    std::uint64_t& rank = event.fields[spec.rank_slot];
    if (rank < first_special_rank) {
        const std::uint8_t comm = spec.slot_of_kind[index_of(Kind::comm)];
        rank += comm != EventSpec::absent ? translation_.comm_ranks(event.fields[comm], location_)
                                          : translation_.window_ranks(event[Field::win], location_);
        rank &= undefined32;
    }
}

// libotf2 cannot read a location in which one list holds an attribute twice.
void Translator::drop_repeated_attributes(Event& event) {
    auto& list = event.attributes;
    constexpr std::size_t short_list = 64;
    std::unordered_set<std::uint32_t> seen;
    auto kept = list.begin();
    for (const AttributeValue& entry : list) {
        const auto same = [&](const AttributeValue& other) { return other.attribute == entry.attribute; };
        if (list.size() <= short_list ? std::none_of(list.begin(), kept, same)
                                      : seen.insert(entry.attribute.id).second) {
            *kept++ = entry;
        }
    }
    repeated_ += static_cast<std::uint64_t>(list.end() - kept);
    list.erase(kept, list.end());
}

void Translator::report(Findings& findings) const {
    const std::string& label = translation_.label;
    findings.count(Severity::warning, label, dangling_references, dangling_);
    findings.count(Severity::warning, label, "times that step back, held at the previous value", held_);
    findings.count(Severity::warning, label, "times beyond the range of the timer, held at its end", out_of_range_);
    findings.count(Severity::warning, label, "attributes repeated on one event, dropped", repeated_);
}

std::shared_ptr<const EventSource> translated(std::shared_ptr<const EventSource> source,
                                              std::shared_ptr<const Translation> translation, std::uint64_t location) {
    return std::make_shared<TranslatedSource>(std::move(source), std::move(translation), location);
}

} // namespace froom
