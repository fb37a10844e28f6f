#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace froom::sources::paje {

/// Thrown for a line that cannot be read, which has then changed nothing.
struct BadLine {
    std::string cause;
};

enum class Action : std::uint8_t {
    define_type,
    define_value,
    create_container,
    destroy_container,
    set_state,
    push_state,
    pop_state,
    reset_state,
    new_event,
    set_variable,
    add_variable,
    sub_variable,
    start_link,
    end_link,
    unknown,
};

/// The fields that Pajé gives a meaning. `peer` is the container at which a link starts or ends.
enum class Role : std::uint8_t { time, name, alias, type, container, value, peer, key, extra };

/// One %EventDef.
struct Layout {
    enum class Type : std::uint8_t { text, integer, real };
    struct Column {
        std::string name;
        Role role{};
        Type type{};
    };

    std::string name;
    Action action = Action::unknown;
    std::vector<Column> columns;
};

/// A line of the body. It lives as long as the text of the line.
struct Line {
    const Layout* layout = nullptr;
    /// One for each column, or fewer if extra fields are missing at the end.
    std::vector<std::string_view> fields;
    std::array<std::string_view, static_cast<std::size_t>(Role::extra)> by_role;
    bool has_surplus = false;

    /// Empty if the layout has no such field.
    std::string_view operator[](Role role) const { return by_role.at(static_cast<std::size_t>(role)); }
};

/// The %EventDef blocks of a file, which say what the fields of its other lines are.
class Header {
public:
    /// True if the text is a line of the body, which is then in `line`; false for the header, comments and blanks.
    bool read(std::string_view text, Line& line);

private:
    void define(const std::vector<std::string_view>& words);
    void end_definition();

    std::map<std::string, Layout, std::less<>> layouts_;
    /// The block that is being read, and its id.
    std::optional<std::pair<std::string, Layout>> open_;
};

/// Whether a file that begins so is Pajé.
bool begins_with_header(std::string_view head);

} // namespace froom::sources::paje
