#pragma once

#include "model/patterns.hpp"

namespace froom::operators {

/// The rules of a Score-P filter file. Among the rules for files, and among those for regions, the last that matches
/// decides. A region goes if either kind excludes it.
class FilterFile {
public:
    /// `name` is for messages. Throws Error, which gives the line.
    FilterFile(std::string_view text, std::string name);

    bool excludes(std::string_view region, std::string_view mangled, std::string_view file);
    void warn_of_unmatched(Findings& findings) const;

private:
    struct Rule {
        std::size_t order = 0;
        bool excludes = false;
        friend auto operator<=>(const Rule&, const Rule&) = default;
    };
    struct Rules {
        std::vector<Rule> rules;
        Globs globs{{}};
        /// One that includes if none matches.
        Rule last_match(std::string_view text);
    };
    friend class FilterFileParser;

    std::string name_;
    Rules files_;
    Rules regions_;
    Rules mangled_;
};

} // namespace froom::operators
