#pragma once

// Sequences of calls: the most frequent ones, and where a given one occurs.

#include "analysis/loops/call_log.hpp"

namespace froom::analysis::loops {

struct FrequentPattern {
    std::vector<std::uint32_t> names;
    std::uint64_t count = 0;
};

/// Counts the sequences of a few names.
class PatternCounts {
public:
    void add(const CallLog& log);
    void include(const PatternCounts& other);
    /// Those that cover the most calls. None can overlap itself, or is mostly a part of one before it.
    [[nodiscard]] std::vector<FrequentPattern> most_frequent() const;

    FROOM_FIELDS(counts_)

private:
    /// A key holds the names that end at a call, the latest in the lowest bits.
    std::map<std::uint64_t, std::uint64_t> counts_;
};

struct Occurrence {
    /// Positions in the sequence; `end` is that after the last.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint32_t differences = 0;
};

/// Finds a pattern with some calls missing, added or replaced. Occurrences do not overlap, and each is the closest of
/// those that would.
class PatternSearch {
public:
    /// For each call of the pattern and each name, whether it fits.
    using Pattern = std::vector<std::vector<std::uint8_t>>;
    /// Globs between blanks or commas, in any letter case, with or without "MPI_". Throws UsageError.
    static Pattern parse(std::string_view text, std::uint32_t differences, const Vocabulary& vocabulary,
                         Findings& findings);

    static void search(const Pattern& pattern, std::uint32_t differences, std::uint64_t size,
                       const std::function<std::uint32_t(std::uint64_t)>& name,
                       const std::function<void(const Occurrence&)>& found);
};

} // namespace froom::analysis::loops
