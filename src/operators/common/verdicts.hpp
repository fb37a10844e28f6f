#pragma once

#include "model/trace.hpp"
#include "operators/common/paged_array.hpp"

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
        Track(PagedArray<std::uint64_t>& words, std::uint64_t first_word) : words_(&words), first_word_(first_word) {}

        void drop(std::uint64_t position) { words_->change(word_of(position)) |= std::uint64_t{1} << (position % 64); }
        [[nodiscard]] bool drops(std::uint64_t position) const {
            return ((words_->get(word_of(position)) >> (position % 64)) & 1U) != 0;
        }
        /// The same as `drops` for the positions 0, 1, 2 and so on, but faster.
        bool drops_next() {
            word_ = next_ % 64 == 0 ? words_->get(word_of(next_)) : word_ >> 1U;
            ++next_;
            return (word_ & 1U) != 0;
        }

    private:
        [[nodiscard]] std::uint64_t word_of(std::uint64_t position) const { return first_word_ + position / 64; }

        PagedArray<std::uint64_t>* words_;
        std::uint64_t first_word_;
        std::uint64_t next_ = 0;
        std::uint64_t word_ = 0;
    };

    /// Makes room for a stream, and calls `survey(track)`, which returns how many events it has seen.
    template <class Survey>
    void add(Ref<Location> location, Survey&& survey) {
        first_words_[location] = used_words_;
        used_words_ += survey(of(location)) / 64 + 1;
    }

    Track of(Ref<Location> location) { return {words_, first_words_.at(location)}; }

private:
    PagedArray<std::uint64_t> words_;
    std::map<Ref<Location>, std::uint64_t> first_words_;
    std::uint64_t used_words_ = 0;
};

} // namespace froom::operators
