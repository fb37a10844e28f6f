#include "analysis/loops/search.hpp"

#include "model/error.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"

#include <sstream>

namespace froom::analysis::loops {
namespace searching {
namespace {

constexpr unsigned name_bits = 10;
constexpr unsigned longest_pattern = 6;
/// A name is stored as its id plus 1. 0 stands for no call, and for a name that has no room.
constexpr std::uint64_t name_mask = (1U << name_bits) - 1;
constexpr std::size_t most_keys = std::size_t{1} << 17U;
constexpr std::size_t listed_patterns = 5;
constexpr std::size_t most_calls_sought = 1000;

constexpr std::uint64_t latest(std::uint64_t key, unsigned length) {
    return key & ((std::uint64_t{1} << length * name_bits) - 1);
}

bool can_overlap(const std::vector<std::uint32_t>& names) {
    for (auto rest = names.begin() + 1; rest != names.end(); ++rest) {
        if (std::equal(rest, names.end(), names.begin())) {
            return true;
        }
    }
    return false;
}

/// Whether `part` occurs in `cycle` repeated without end.
bool lies_on(const std::vector<std::uint32_t>& part, const std::vector<std::uint32_t>& cycle) {
    for (std::size_t start = 0; start < cycle.size(); ++start) {
        std::size_t at = start;
        if (std::all_of(part.begin(), part.end(),
                        [&](std::uint32_t name) { return name == cycle[at++ % cycle.size()]; })) {
            return true;
        }
    }
    return false;
}

} // namespace
} // namespace searching

void PatternCounts::add(const CallLog& log) {
    using namespace searching;
    std::unordered_map<std::uint64_t, std::uint64_t> own;
    std::uint64_t key = 0;
    for (std::uint64_t at = 0; at < log.size; ++at) {
        const std::uint64_t name = log[at].name + std::uint64_t{1};
        key = latest(key << name_bits | (name <= name_mask ? name : 0), longest_pattern);
        if (own.size() < most_keys || own.contains(key)) {
            ++own[key];
        }
    }
    for (const auto& [names, count] : own) {
        counts_[names] += count;
    }
}

void PatternCounts::include(const PatternCounts& other) {
    for (const auto& [key, count] : other.counts_) {
        counts_[key] += count;
    }
}

std::vector<FrequentPattern> PatternCounts::most_frequent() const {
    using namespace searching;
    std::map<std::uint64_t, std::uint64_t> all;
    for (const auto& [key, count] : counts_) {
        for (unsigned length = 1; length <= longest_pattern && latest(key, length) != latest(key, length - 1);
             ++length) {
            all[latest(key, length)] += count;
        }
    }
    std::vector<FrequentPattern> candidates;
    for (const auto& [key, count] : all) {
        FrequentPattern pattern{.count = count};
        for (std::uint64_t rest = key; rest != 0; rest >>= name_bits) {
            pattern.names.insert(pattern.names.begin(), static_cast<std::uint32_t>((rest & name_mask) - 1));
        }
        if (count > 1 && pattern.names.size() > 1 && !can_overlap(pattern.names)) {
            candidates.push_back(std::move(pattern));
        }
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const auto& a, const auto& b) { return a.count * a.names.size() > b.count * b.names.size(); });
    std::vector<FrequentPattern> chosen;
    for (auto next = candidates.begin(); next != candidates.end() && chosen.size() < listed_patterns; ++next) {
        const auto shifts = [&](const FrequentPattern& one) {
            const std::vector<std::uint32_t>& names = next->names;
            const auto most = static_cast<std::ptrdiff_t>(std::max<std::size_t>(2, names.size() - 2));
            return lies_on({names.begin(), names.begin() + most}, one.names) ||
                   lies_on({names.end() - most, names.end()}, one.names);
        };
        if (next->count * 20 >= candidates[0].count && std::none_of(chosen.begin(), chosen.end(), shifts)) {
            chosen.push_back(*next);
        }
    }
    return chosen;
}

PatternSearch::Pattern PatternSearch::parse(std::string_view text, std::uint32_t differences,
                                            const Vocabulary& vocabulary, Findings& findings) {
    // Where commas separate the calls, their names may have blanks.
    std::vector<std::string> words;
    if (text.find(',') != std::string_view::npos) {
        for (const std::string_view word : comma_separated(text)) {
            words.insert(words.end(), word.empty() ? 0 : 1, std::string(word));
        }
    } else {
        std::istringstream stream{std::string(text)};
        words.assign(std::istream_iterator<std::string>(stream), {});
    }
    if (words.empty() || words.size() > searching::most_calls_sought) {
        fail<UsageError>("--find takes from 1 to {} names of calls, such as 'Irecv Isend Waitall'.",
                         searching::most_calls_sought);
    }
    if (differences >= words.size()) {
        fail<UsageError>("with {}, anything matches a pattern of {}.", counted(differences, "difference"),
                         counted(words.size(), "call"));
    }
    Pattern pattern;
    for (const std::string& word : words) {
        Globs glob({lower_case(word)});
        std::vector<std::uint8_t>& fits = pattern.emplace_back();
        for (const CallName& name : vocabulary.names) {
            fits.push_back(glob.match(lower_case(name.text)) || glob.match(lower_case(name.brief())) ? 1 : 0);
        }
        glob.warn_of_unmatched(findings, "--find", "call");
    }
    return pattern;
}

void PatternSearch::search(const Pattern& pattern, std::uint32_t differences, std::uint64_t size,
                           const std::function<std::uint32_t(std::uint64_t)>& name,
                           const std::function<void(const Occurrence&)>& found) {
    // For each length of a start of the pattern, the closest stretch that ends at the current call.
    std::vector<Occurrence> column(pattern.size() + 1);
    for (std::uint64_t at = 0; at < size;) {
        for (std::uint32_t length = 0; length < column.size(); ++length) {
            column[length] = {at, at, length};
        }
        std::optional<Occurrence> best;
        for (; at < size && !(best && (best->differences == 0 || at >= best->end + differences)); ++at) {
            const std::uint32_t here = name(at);
            Occurrence diagonal = std::exchange(column[0], {at + 1, at + 1, 0});
            for (std::size_t length = 1; length < column.size(); ++length) {
                Occurrence next = diagonal;
                next.differences += pattern[length - 1][here] != 0 ? 0U : 1U;
                for (const Occurrence& other : {column[length], column[length - 1]}) {
                    next = other.differences + 1 < next.differences ? Occurrence{other.begin, 0, other.differences + 1}
                                                                    : next;
                }
                diagonal = std::exchange(column[length], next);
            }
            const Occurrence whole{column.back().begin, at + 1, column.back().differences};
            if (best ? whole.differences < best->differences && whole.begin < best->end
                     : whole.differences <= differences) {
                best = whole;
            }
        }
        if (best) {
            found(*best);
            at = best->end;
        }
    }
}

} // namespace froom::analysis::loops
