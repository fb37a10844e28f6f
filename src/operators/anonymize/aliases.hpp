#pragma once

#include <deque>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

namespace froom::operators::anonymizing {

/// Gives each secret text one alias, such as "host-3". Aliases are counted, not hashed, since a hash would let anyone
/// test a guess.
class Aliases {
public:
    /// Takes over the aliases of an earlier `map()`. `name` is for messages. Throws Error.
    void load(const std::string& map, const std::string& name);

    /// All secrets must be declared before the first `scrub`. The first declaration of a text names its sort.
    void declare(std::string_view secret, std::string_view sort);
    /// Lets a part of a secret, such as a host's short name, be found in other texts.
    void declare_part(std::string_view part, std::string_view secret);
    /// Numbers the secrets in the order of their declaration.
    void assign();

    /// Empty for the empty text.
    [[nodiscard]] std::string alias_of(std::string_view secret) const;
    /// The text with its secrets replaced.
    [[nodiscard]] std::string scrub(std::string_view text) const;

    /// JSON: what each alias stands for.
    [[nodiscard]] std::string map() const;

private:
    struct Secret {
        std::string text;
        std::string sort;
        std::string alias;
    };
    static constexpr std::size_t shortest_found_inside = 3;

    void index(std::string_view text, Secret& secret);
    /// The longest secret that starts at `at`, with its length.
    [[nodiscard]] std::pair<const Secret*, std::size_t> find_at(std::string_view text, std::size_t at) const;

    /// A deque, since the maps below point into it.
    std::deque<Secret> secrets_;
    std::deque<std::string> parts_;
    std::unordered_map<std::string_view, Secret*> by_text_;
    /// The lengths of the secrets that begin with some letters.
    std::unordered_map<std::string_view, std::set<std::size_t, std::greater<>>> lengths_;
    /// From an earlier map: aliases by text, and their order.
    std::unordered_map<std::string, std::string> inherited_;
    std::vector<std::pair<std::string, std::string>> listed_;
};

} // namespace froom::operators::anonymizing
