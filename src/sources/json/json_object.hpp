#pragma once

#include "sources/json/json_cursor.hpp"

#include <algorithm>
#include <vector>

namespace froom::sources::json {

/// The members of one JSON object, whose own members stay text until they are asked for.
class Object {
public:
    using Member = std::pair<std::string_view, Token>;

    /// The text must outlive this. Throws Fault unless it is one object.
    explicit Object(std::string_view text) : cursor_(text) {
        constexpr std::size_t usual_members = 16;
        members_.reserve(usual_members);
        cursor_.members([&](std::string_view key) { members_.emplace_back(key, cursor_.value().as_id()); });
        if (!cursor_.at_end()) {
            cursor_.fail_expecting("the end of the line");
        }
    }
    Object(const Object&) = delete;
    Object& operator=(const Object&) = delete;
    ~Object() = default;

    /// Absent if the member is missing or null.
    Token operator[](std::string_view key) const {
        const auto found = std::find_if(begin(), end(), [&](const Member& member) { return member.first == key; });
        return found != end() && found->second.present() ? found->second : Token();
    }
    /// Empty if the member is no object.
    [[nodiscard]] Object object(std::string_view key) const {
        const Token member = (*this)[key];
        return Object(member.kind == Token::Kind::object ? member.text : "{}");
    }
    /// Calls `visit(object)` for each object in a member that is an array.
    template <class Visit>
    void for_each_in(std::string_view key, Visit&& visit) const {
        if (const Token member = (*this)[key]; member.kind == Token::Kind::array) {
            Cursor elements(member.text);
            for (elements.take('['); !elements.take(']'); elements.end_element(']')) {
                if (const Token element = elements.value(); element.kind == Token::Kind::object) {
                    visit(Object(element.text));
                }
            }
        }
    }

    [[nodiscard]] std::vector<Member>::const_iterator begin() const { return members_.begin(); }
    [[nodiscard]] std::vector<Member>::const_iterator end() const { return members_.end(); }

private:
    Cursor cursor_;
    std::vector<Member> members_;
};

} // namespace froom::sources::json
