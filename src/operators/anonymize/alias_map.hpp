#pragma once

#include "analysis/context.hpp"

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

namespace froom::operators::anonymizing {

/// What each alias, such as "host-3", stands for. Aliases are counted, not hashed, since a hash would let anyone test a
/// guess.
class AliasMap {
public:
    AliasMap() = default;
    /// From an earlier `json()`, or from no text. `name` is for messages. Throws Error.
    AliasMap(const std::string& json, const std::string& name);

    /// The first alias of a text, or null.
    [[nodiscard]] const std::string* alias_of(const std::string& text) const;
    /// Whether the alias stands for no other text.
    [[nodiscard]] bool admits(const std::string& alias, const std::string& text) const;
    void add(const std::string& alias, const std::string& text);

    [[nodiscard]] std::size_t size() const { return aliases_.size(); }
    [[nodiscard]] std::string json() const;

private:
    /// In the order of their making.
    std::vector<std::string> aliases_;
    std::unordered_map<std::string, std::string> texts_;
    std::unordered_map<std::string, std::string> first_aliases_;
};

/// What the file holds; nothing if there is no regular file.
AliasMap read_alias_map(const std::string& path);

/// Reads a map, lets `extend` add to it and writes it back, while other processes that would do the same wait.
void extend_alias_map(Context context, const std::string& path, const std::function<void(AliasMap&)>& extend);

} // namespace froom::operators::anonymizing
