#pragma once

#include "io/scratch.hpp"
#include "model/trace.hpp"

#include <map>

namespace froom::operators {

/// An event, by its position in its stream.
struct EventPlace {
    Ref<Location> location;
    std::uint64_t position = 0;
    friend auto operator<=>(const EventPlace&, const EventPlace&) = default;
};

/// One bit for each event of this rank: whether it goes. A survey may condemn an event long after it has passed, so
/// the stage that drops it needs to hold nothing back.
class Verdicts {
public:
    /// The verdicts on one stream.
    class Track {
    public:
        Track(io::ScratchArray<std::uint64_t>& words, std::uint64_t first_word)
            : words_(&words), first_word_(first_word) {}

        void drop(std::uint64_t position) { drop_each(position, 1); }
        /// One bit for each event from `position` up to the next multiple of 64.
        void drop_each(std::uint64_t position, std::uint64_t bits) {
            if (bits != 0) {
                words_->set(word_of(position), words_->get(word_of(position)) | bits << (position % 64));
            }
        }
        [[nodiscard]] bool drops(std::uint64_t position) const {
            return ((words_->get(word_of(position)) >> (position % 64)) & 1U) != 0;
        }
        /// The same as `drops` for the positions 0, 1, 2 and so on.
        bool drops_next() { return drops(next_++); }
        /// The same for up to `most` events at once: a bit for each, and their number.
        std::pair<std::uint64_t, std::size_t> next_word(std::size_t most) {
            const std::size_t count = std::min<std::size_t>(most, 64 - next_ % 64);
            const std::uint64_t bits = words_->get(word_of(next_)) >> (next_ % 64);
            next_ += count;
            return {bits & (undefined64 >> (64 - count)), count};
        }
        void skip(std::uint64_t count) { next_ += count; }

    private:
        [[nodiscard]] std::uint64_t word_of(std::uint64_t position) const { return first_word_ + position / 64; }

        io::ScratchArray<std::uint64_t>* words_;
        std::uint64_t first_word_;
        std::uint64_t next_ = 0;
    };

    /// Makes room for a stream, and calls `survey(track)`, which returns how many events it has seen.
    template <class Survey>
    void add(Ref<Location> location, Survey&& survey) {
        first_words_[location] = used_words_;
        used_words_ += survey(of(location)) / 64 + 1;
    }

    Track of(Ref<Location> location) { return {words_, first_words_.at(location)}; }

private:
    io::ScratchArray<std::uint64_t> words_;
    std::map<Ref<Location>, std::uint64_t> first_words_;
    std::uint64_t used_words_ = 0;
};

} // namespace froom::operators
