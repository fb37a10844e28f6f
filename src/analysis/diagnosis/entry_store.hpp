#pragma once

#include "analysis/tally.hpp"
#include "io/scratch.hpp"

namespace froom::analysis::diagnosing {

/// Lists of entries in scratch space. There may be nearly one for each call, so most take a single word of 32 bits.
class EntryStore {
public:
    /// Where the next list begins.
    [[nodiscard]] std::uint64_t end() const { return bytes_.size() / sizeof(Word); }

    /// Adds a list of up to `most` entries, which `list` hands to its argument. Those without time are left out.
    template <class List>
    void append(std::size_t most, List list) {
        words_.resize(std::max(words_.size(), 4 * most));
        Word* next = words_.data();
        list([&](Tally::Entry entry) {
            if ((entry.time >> time_bits | (entry.slot + 1) >> slot_bits) == 0) [[likely]] {
                *next = static_cast<Word>(entry.slot << time_bits | entry.time);
                next += entry.time != 0 ? 1 : 0;
            } else if (entry.time != 0) {
                *next++ = large | static_cast<Word>(entry.time < undefined32 ? 0 : 1);
                *next++ = static_cast<Word>(entry.slot);
                std::memcpy(next, &entry.time, sizeof entry.time);
                next += entry.time < undefined32 ? 1 : 2;
            }
        });
        if (next != words_.data()) {
            bytes_.append(words_.data(), static_cast<std::size_t>(next - words_.data()) * sizeof *next);
        }
    }

    /// Visits the entries of the lists between two places.
    template <class Visit>
    void read(std::uint64_t first, std::uint64_t last, Visit visit) {
        if (first == last) {
            return;
        }
        words_.resize(std::max(words_.size(), last - first));
        bytes_.read(first * sizeof(Word), words_.data(), (last - first) * sizeof(Word));
        for (const Word *next = words_.data(), *const stop = next + (last - first); next != stop; ++next) {
            Tally::Entry entry{*next & ~large, *next >> time_bits};
            if (*next >= large) [[unlikely]] {
                const bool is_long = entry.time != 0;
                entry = {next[2] | (is_long ? Ticks{next[3]} << 32U : 0), next[1]};
                next += is_long ? 3 : 2;
            }
            visit(entry);
        }
    }

private:
    using Word = std::uint32_t;
    static constexpr unsigned time_bits = 19;
    static constexpr unsigned slot_bits = 32 - time_bits;
    /// The highest slot says that the slot is in the next word, and the time in the one or two after it.
    static constexpr Word large = ~Word{0} << time_bits;

    io::Scratch bytes_;
    std::vector<Word> words_;
};

} // namespace froom::analysis::diagnosing
