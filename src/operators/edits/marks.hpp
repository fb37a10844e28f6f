#pragma once

#include "model/trace.hpp"
#include "parallel/shuffle.hpp"

namespace froom::operators {

/// One bit for each event of this rank, which usually says that it goes. A survey may mark an event long after it has
/// passed, and from any rank, so the stage that drops it needs to hold nothing back.
class Marks {
public:
    /// The marks of one stream.
    class Track {
    public:
        Track() = default;
        Track(io::ScratchArray<std::uint64_t>& words, std::uint64_t first_word)
            : words_(&words), first_word_(first_word) {}

        void mark(std::uint64_t position) { mark_each(position, 1); }
        /// One bit for each event from `position` up to the next multiple of 64.
        void mark_each(std::uint64_t position, std::uint64_t bits) {
            if (bits != 0) {
                words_->set(word_of(position), words_->get(word_of(position)) | bits << (position % 64));
            }
        }
        [[nodiscard]] bool has(std::uint64_t position) const {
            return ((words_->get(word_of(position)) >> (position % 64)) & 1U) != 0;
        }
        /// The bits of up to `most` events from `position` on, and their number.
        [[nodiscard]] std::pair<std::uint64_t, std::size_t> word(std::uint64_t position, std::size_t most) const {
            const std::size_t count = std::min<std::size_t>(most, 64 - position % 64);
            return {(words_->get(word_of(position)) >> (position % 64)) & (undefined64 >> (64 - count)), count};
        }

    private:
        [[nodiscard]] std::uint64_t word_of(std::uint64_t position) const { return first_word_ + position / 64; }

        io::ScratchArray<std::uint64_t>* words_ = nullptr;
        std::uint64_t first_word_ = 0;
    };

    explicit Marks(parallel::World& world);

    /// A survey brackets each stream with these, and says how many events it has seen.
    Track begin(Ref<Location> location);
    void end(std::uint64_t events);

    /// Any event that a survey has seen.
    void mark(const EventPlace& place) {
        place.location == current_ ? current_track_.mark(place.position) : far_->add(place.reader, place);
    }
    /// Marks `follower` if `leader` has a mark in the end or, with `unless`, if it has none.
    void mark_if(const EventPlace& leader, const EventPlace& follower, bool unless = false);
    /// Collective, once, after the last mark.
    void settle();

    Track of(Ref<Location> location) { return {words_, first_words_.at(location)}; }

private:
    struct Condition {
        EventPlace leader;
        EventPlace follower;
        bool unless = false;
        friend bool operator<(const Condition& a, const Condition& b) { return a.leader < b.leader; }
    };

    void take_far_marks();

    parallel::World& world_;
    io::ScratchArray<std::uint64_t> words_;
    std::map<Ref<Location>, std::uint64_t> first_words_;
    std::uint64_t used_words_ = 0;
    std::uint32_t current_ = undefined32;
    Track current_track_;
    std::optional<parallel::Shuffle<EventPlace>> far_;
    std::optional<parallel::Shuffle<Condition>> conditions_;
};

} // namespace froom::operators
