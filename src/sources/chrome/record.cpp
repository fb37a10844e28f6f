#include "sources/chrome/record.hpp"

#include "sources/log/notes.hpp"

#include <cstring>

namespace froom::sources::chrome {

namespace {

/// The length is a constant here, so no function is called.
template <std::size_t size>
[[gnu::always_inline]] inline bool is(std::string_view key, const char (&name)[size]) { // NOLINT(*-avoid-c-arrays)
    return key.size() == size - 1 && std::memcmp(key.data(), name, size - 1) == 0;
}

} // namespace

json::Token* Record::slot_for(std::string_view key) {
    // clang-format off
    if (is(key, "ph")) { return &has.phase; }
    if (is(key, "ts")) { return &has.time; }
    if (is(key, "pid")) { return &has.pid; }
    if (is(key, "tid")) { return &has.tid; }
    if (is(key, "name")) { return &has.name; }
    if (is(key, "cat")) { return &has.category; }
    if (is(key, "dur")) { return &has.duration; }
    if (is(key, "id")) { return &has.id; }
    if (is(key, "id2")) { return &has.scoped_id; }
    if (is(key, "scope")) { return &has.scope; }
    if (is(key, "bind_id")) { return &has.bind_id; }
    if (is(key, "flow_in")) { return &has.flow_in; }
    if (is(key, "flow_out")) { return &has.flow_out; }
    // clang-format on
    return nullptr;
}

void Record::read(json::Cursor& cursor) {
    // Assigning `{}` would compile to a string instruction, which takes longer to start than this does to copy.
    static const Members none;
    has = none;
    arguments.clear();
    surplus_arguments = 0;
    is_empty = cursor.peek() == '{';
    if (!is_empty) {
        cursor.value();
        return;
    }
    cursor.members([&](std::string_view key) {
        is_empty = false;
        if (json::Token* slot = slot_for(key)) {
            cursor.read(*slot);
            slot->text = slot->present() ? slot->id_text() : std::string_view();
        } else if (is(key, "args")) {
            read_arguments(cursor);
        } else {
            cursor.value();
        }
    });
    has_escapes = cursor.met_escapes();
}

void Record::read_arguments(json::Cursor& cursor) {
    if (cursor.peek() != '{') {
        if (const json::Token value = cursor.value(); value.present()) {
            arguments.push_back({"args", value});
        }
        return;
    }
    cursor.members([&](std::string_view name) {
        if (arguments.size() < logs::Notes::most_entries) {
            Argument& argument = arguments.emplace_back();
            argument.name = name;
            cursor.read(argument.value);
        } else {
            cursor.value();
            ++surplus_arguments;
        }
    });
}

json::Token Record::argument(std::string_view name) const {
    for (const Argument& argument : arguments) {
        if (argument.name == name) {
            return argument.value.as_id();
        }
    }
    return {};
}

} // namespace froom::sources::chrome
