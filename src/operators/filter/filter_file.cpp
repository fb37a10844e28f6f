#include "operators/filter/filter_file.hpp"

#include "model/error.hpp"

namespace froom::operators {

/// Takes the words of a filter file in order.
class FilterFileParser {
public:
    explicit FilterFileParser(FilterFile& file) : file_(file) {}

    void read(std::string_view text) {
        if (text.find('\0') != std::string_view::npos) {
            fail("{} is not a text in UTF-8 or ASCII, so it is no Score-P filter file.\n  Save it as UTF-8.",
                 file_.name_);
        }
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        for (; !text.empty(); ++line_) {
            const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
            read_line(text.substr(0, end));
            text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        }
        if (block_ != Block::none) {
            fail("{} ends inside a block; it may be cut short.\n  End the block with {}.", file_.name_, block_end());
        }
        for (auto& [rules, patterns] : patterns_) {
            rules->globs = Globs(std::move(patterns));
        }
    }

private:
    enum class Block : std::uint8_t { none, files, regions };

    /// A backslash stays in its word, since the patterns take it for an escape too.
    void read_line(std::string_view line) {
        std::string word;
        for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
            const bool pasted_blank = line.substr(at).starts_with("\xC2\xA0"); // as web pages have it
            if (line[at] == ' ' || line[at] == '\t' || pasted_blank) {
                at += pasted_blank ? 1 : 0;
                take(std::exchange(word, {}));
                continue;
            }
            word += line[at];
            if (line[at] == '\\') {
                if (++at == line.size()) {
                    refuse("a backslash cannot continue a line", "A rule goes on over several lines without one.");
                }
                word += line[at];
            }
        }
        take(word);
    }

    void take(const std::string& word) {
        if (word.empty()) {
            return;
        }
        if (block_ == Block::none) {
            begin_block(word);
        } else if (word == block_end()) {
            block_ = Block::none;
        } else if (word.starts_with("SCOREP_FILE_NAMES_") || word.starts_with("SCOREP_REGION_NAMES_")) {
            refuse(word + " stands inside a block", fmt::format("End the block with {}.", block_end()));
        } else if (word == "EXCLUDE" || word == "INCLUDE") {
            excludes_ = word == "EXCLUDE";
            mangled_ = false;
        } else if (!excludes_) {
            refuse(fmt::format("'{}' stands before any rule", word),
                   "A rule begins with EXCLUDE or INCLUDE, in capitals.");
        } else if (word == "MANGLED" || word == "DEMANGLED") {
            if (block_ == Block::files) {
                refuse(word + " stands among file names", "It belongs in the block of region names.");
            }
            mangled_ = word == "MANGLED";
        } else {
            FilterFile::Rules& for_regions = mangled_ ? file_.mangled_ : file_.regions_;
            FilterFile::Rules& rules = block_ == Block::files ? file_.files_ : for_regions;
            rules.rules.push_back({++order_, *excludes_});
            patterns_[&rules].push_back(word);
        }
    }

    void begin_block(const std::string& word) {
        if (word != "SCOREP_FILE_NAMES_BEGIN" && word != "SCOREP_REGION_NAMES_BEGIN") {
            refuse(fmt::format("'{:.60}' stands outside a block", word),
                   "A block begins with SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN, and a comment with #.");
        }
        block_ = word == "SCOREP_FILE_NAMES_BEGIN" ? Block::files : Block::regions;
        excludes_.reset();
    }

    [[nodiscard]] std::string_view block_end() const {
        return block_ == Block::files ? "SCOREP_FILE_NAMES_END" : "SCOREP_REGION_NAMES_END";
    }

    [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
        fail("{}, line {}: {}.\n  {}", file_.name_, line_, cause, remedy);
    }

    FilterFile& file_;
    std::map<FilterFile::Rules*, std::vector<std::string>> patterns_;
    std::size_t line_ = 1;
    std::size_t order_ = 0;
    Block block_ = Block::none;
    std::optional<bool> excludes_;
    bool mangled_ = false;
};

FilterFile::FilterFile(std::string_view text, std::string name) : name_(std::move(name)) {
    FilterFileParser(*this).read(text);
}

FilterFile::Rule FilterFile::Rules::last_match(std::string_view text) {
    const auto found = globs.last_match(text);
    return found ? rules[*found] : Rule{};
}

bool FilterFile::excludes(std::string_view region, std::string_view mangled, std::string_view file) {
    const Rule by_name = std::max(regions_.last_match(region), mangled_.last_match(mangled.empty() ? region : mangled));
    return (!file.empty() && files_.last_match(file).excludes) || by_name.excludes;
}

void FilterFile::warn_of_unmatched(Findings& findings) const {
    files_.globs.warn_of_unmatched(findings, name_, "source file");
    regions_.globs.warn_of_unmatched(findings, name_, "region");
    mangled_.globs.warn_of_unmatched(findings, name_, "mangled name");
    if (files_.rules.empty() && regions_.rules.empty() && mangled_.rules.empty()) {
        findings.note(Severity::warning, "", name_ + " has no rules, and drops nothing");
    }
}

} // namespace froom::operators
